import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.*;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsDataOutputStream;
import org.apache.hadoop.hdfs.client.HdfsDataOutputStream.SyncFlag;

/** Each operation draws its arguments once, and gives a call to make on both clusters. */
final class Operations {
  record Operation(String name, Function<Dice, Side.Call> draw) {}

  private interface Action {
    void run(DistributedFileSystem fs) throws Exception;
  }

  private static final int WRITERS = 2;
  private static final List<String> XATTRS = List.of("user.a", "user.a", "user.b", "trusted.c");

  /** An operation appears as often as its weight says. */
  static final List<Operation> ALL = new ArrayList<>();

  static {
    addNamespaceChanges();
    addWrites();
    addAttributeChanges();
    addQuestions();
  }

  private static void addNamespaceChanges() {
    add("mkdirs", 6, dice -> {
      Path path = dice.fresh();
      FsPermission mode = dice.mode();
      boolean withParents = !dice.oneIn(3);
      return Intended.leavingNoTrace(
          path, (fs, side) -> withParents ? fs.mkdirs(path, mode) : fs.mkdir(path, mode));
    });
    add("rename", 3, dice -> {
      Path source = dice.entry();
      Path target = dice.oneIn(2) ? dice.entry() : dice.fresh();
      return (fs, side) -> fs.rename(source, target);
    });
    add("rename2", 3, dice -> {
      Path source = dice.entry();
      Path target = dice.oneIn(2) ? dice.entry() : dice.fresh();
      Options.Rename option = dice.pick(List.of(Options.Rename.values()));
      return done(fs -> fs.rename(source, target, option));
    });
    add("delete", 2, dice -> {
      Path path = dice.entry();
      boolean recursive = dice.oneIn(2);
      return (fs, side) -> fs.delete(path, recursive);
    });
  }

  private static void addWrites() {
    add("create", 8, dice -> writeAndClose(create(dice), dice.bytes()));
    add("append", 4, dice -> writeAndClose(append(dice), dice.bytes()));
    add("keepOpen", 2, dice -> {
      int slot = dice.below(WRITERS);
      Side.Call open = dice.oneIn(2) ? create(dice) : append(dice);
      return (fs, side) -> {
        if (side.writers.containsKey(slot)) return "taken";
        side.writers.put(slot, (FSDataOutputStream) open.run(fs, side));
        // The client sets up its pipeline in the background, and a flush waits for that.
        return flush(side, slot, new byte[1], false);
      };
    });
    add("flush", 3, dice -> {
      int slot = dice.below(WRITERS);
      byte[] bytes = dice.bytes();
      boolean sync = dice.oneIn(2);
      return (fs, side) -> flush(side, slot, bytes, sync);
    });
    add("close", 1, dice -> {
      int slot = dice.below(WRITERS);
      return (fs, side) -> {
        try (FSDataOutputStream out = side.writers.remove(slot)) {
          return out != null;
        }
      };
    });
    add("concat", 3, dice -> {
      Path target = dice.file();
      Path[] sources = new Path[dice.oneIn(4) ? 2 : 1];
      Arrays.setAll(sources, index -> dice.fileBeside(target));
      return done(fs -> fs.concat(target, sources));
    });
    add("truncate", 1, dice -> {
      Path path = dice.file();
      int length = dice.oneIn(3) ? dice.length() : Side.BLOCK_SIZE * dice.below(3);
      return (fs, side) -> {
        boolean atOnce = fs.truncate(path, Intended.mayCutInsideBlock(side, path) ? length : 0);
        while (!fs.isFileClosed(path)) Thread.sleep(10);
        return atOnce;
      };
    });
  }

  private static void addAttributeChanges() {
    add("setPermission", 3, dice -> {
      Path path = dice.entry();
      FsPermission mode = dice.mode();
      return done(fs -> fs.setPermission(path, mode));
    });
    add("setOwner", 3, dice -> {
      Path path = dice.entry();
      String owner = dice.oneIn(3) ? null : dice.pick(Side.USERS);
      String group = dice.oneIn(3) ? null : dice.pick(List.of("daemon", "bin"));
      return done(fs -> fs.setOwner(path, owner, group));
    });
    add("setTimes", 2, dice -> {
      Path path = dice.entry();
      int modified = dice.oneIn(4) ? -1 : dice.below(Describe.LATEST_SET_TIME);
      return done(fs -> fs.setTimes(path, modified, -1));
    });
    add("setReplication", 1, dice -> {
      Path path = dice.file();
      int count = dice.pick(List.of(0, 1, 1, 2, 2, 513));
      return (fs, side) -> fs.setReplication(path, (short) count);
    });
    add("setQuota", 1, dice -> {
      Path path = dice.directory();
      long names = dice.pick(List.of(-1L, 2L, 6L, Long.MAX_VALUE));
      long space = dice.pick(List.of(-1L, 3000L, 9000L, Long.MAX_VALUE));
      return done(fs -> fs.setQuota(path, names, space));
    });
    add("changeAcl", 4, dice -> {
      Path path = dice.entry();
      List<AclEntry> whole = dice.acl(true, List.of("user:", "group:", "other:"));
      List<AclEntry> some = dice.acl(true, List.of());
      List<AclEntry> subjects = dice.acl(false, List.of());
      return switch (dice.below(8)) {
        case 0 -> done(fs -> fs.setAcl(path, whole));
        case 1 -> done(fs -> fs.setAcl(path, some));
        case 2 -> done(fs -> fs.removeAclEntries(path, subjects));
        case 3 -> done(fs -> fs.removeDefaultAcl(path));
        case 4 -> done(fs -> fs.removeAcl(path));
        default -> done(fs -> fs.modifyAclEntries(path, some));
      };
    });
    add("changeXattr", 3, dice -> {
      Path path = dice.entry();
      String name = dice.pick(XATTRS);
      byte[] value = new byte[dice.below(3)];
      return switch (dice.below(5)) {
        case 0 -> done(fs -> fs.removeXAttr(path, name));
        case 1 -> done(fs -> fs.setXAttr(path, name, value, EnumSet.of(XAttrSetFlag.CREATE)));
        case 2 -> done(fs -> fs.setXAttr(path, name, value, EnumSet.of(XAttrSetFlag.REPLACE)));
        default -> done(fs -> fs.setXAttr(path, name, value));
      };
    });
  }

  private static void addQuestions() {
    add("askEntry", 8, dice -> {
      Path path = dice.entry();
      FsAction access = dice.pick(List.of(FsAction.values()));
      String name = dice.pick(XATTRS);
      return switch (dice.below(9)) {
        case 0 -> (fs, side) -> Describe.status(fs.getFileStatus(path));
        case 1 -> (fs, side) -> Describe.list(fs, path).stream().map(Describe::status).toList();
        case 2 -> (fs, side) -> Describe.summary(fs.getContentSummary(path));
        case 3 -> (fs, side) -> fs.getQuotaUsage(path);
        case 4 -> (fs, side) -> fs.getAclStatus(path);
        case 5 -> (fs, side) -> Describe.xattrs(fs.getXAttrs(path));
        case 6 -> (fs, side) -> Arrays.toString(fs.getXAttr(path, name));
        case 7 -> (fs, side) -> new TreeSet<>(fs.listXAttrs(path));
        default -> done(fs -> fs.access(path, access));
      };
    });
    add("askFile", 4, dice -> {
      Path path = dice.file();
      int offset = dice.length();
      int length = dice.length();
      return switch (dice.below(5)) {
        case 0 -> (fs, side) -> Describe.content(fs, path);
        case 1 -> (fs, side) -> Describe.blocks(fs.getFileBlockLocations(path, offset, length));
        case 2 -> (fs, side) -> fs.getFileChecksum(path);
        case 3 -> (fs, side) -> fs.getFileChecksum(path, length);
        default -> (fs, side) -> fs.isFileClosed(path);
      };
    });
  }

  private static Side.Call create(Dice dice) {
    Path path = dice.oneIn(5) ? dice.file() : dice.fresh();
    FsPermission mode = dice.mode();
    EnumSet<CreateFlag> flags = dice.pick(List.of(
        EnumSet.of(CreateFlag.CREATE),
        EnumSet.of(CreateFlag.CREATE),
        EnumSet.of(CreateFlag.CREATE, CreateFlag.OVERWRITE),
        EnumSet.of(CreateFlag.CREATE, CreateFlag.OVERWRITE),
        EnumSet.of(CreateFlag.OVERWRITE)));
    short replication = (short) (dice.oneIn(5) ? 2 : 1);
    long blockSize = Side.BLOCK_SIZE * (dice.oneIn(5) ? 2 : 1);
    boolean withParents = !dice.oneIn(4);
    return Intended.leavingNoTrace(path, (fs, side) -> withParents
        ? fs.create(path, mode, flags, 1, replication, blockSize, null)
        : fs.createNonRecursive(path, mode, flags, 1, replication, blockSize, null));
  }

  private static Side.Call append(Dice dice) {
    Path path = dice.file();
    boolean newBlock = dice.oneIn(4);
    return (fs, side) -> {
      EnumSet<CreateFlag> flags = EnumSet.of(CreateFlag.APPEND);
      if (newBlock || hasShortMiddleBlock(side, path)) flags.add(CreateFlag.NEW_BLOCK);
      return fs.append(path, flags, 1, null);
    };
  }

  /** Hadoop's client misjudges the room in such a file's last block, on any cluster. */
  private static boolean hasShortMiddleBlock(Side side, Path path) throws IOException {
    DistributedFileSystem fs = side.superuser();
    if (!fs.exists(path) || fs.getFileStatus(path).isDirectory()) return false;
    long blockSize = fs.getFileStatus(path).getBlockSize();
    return Arrays.stream(fs.getFileBlockLocations(path, 0, Long.MAX_VALUE))
        .anyMatch(block -> block.getOffset() % blockSize != 0);
  }

  private static Side.Call writeAndClose(Side.Call open, byte[] bytes) {
    return (fs, side) -> {
      try (FSDataOutputStream out = (FSDataOutputStream) open.run(fs, side)) {
        out.write(bytes);
        return out.getPos();
      }
    };
  }

  private static Object flush(Side side, int slot, byte[] bytes, boolean sync) throws Exception {
    FSDataOutputStream out = side.writers.remove(slot);
    if (out == null) return "none";
    out.write(bytes);
    if (sync) {
      ((HdfsDataOutputStream) out).hsync(EnumSet.of(SyncFlag.UPDATE_LENGTH));
    } else {
      out.hflush();
    }
    side.writers.put(slot, out);
    return out.getPos();
  }

  private static Side.Call done(Action action) {
    return (fs, side) -> {
      action.run(fs);
      return "done";
    };
  }

  private static void add(String name, int weight, Function<Dice, Side.Call> draw) {
    for (int count = 0; count < weight; count++) ALL.add(new Operation(name, draw));
  }
}
