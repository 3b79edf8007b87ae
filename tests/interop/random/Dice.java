import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsPermission;

/** Draws the arguments of operations, and remembers them for the report of a difference. */
final class Dice {
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "e f", "%41+=", "数据");
  private static final List<String> ACL_SUBJECTS =
      List.of("user:daemon", "user:bin", "group:bin", "group:", "mask:");

  private final Random random;
  private final Path root;
  private final List<Object> drawn = new ArrayList<>();
  private List<FileStatus> existing = List.of();

  Dice(long seed, Path root) {
    this.random = new Random(seed);
    this.root = root;
  }

  /** Starts an operation on a tree with these entries. */
  void reset(List<FileStatus> entries) {
    existing = entries;
    drawn.clear();
  }

  @Override
  public String toString() {
    return drawn.toString();
  }

  Operations.Operation operation() {
    return any(Operations.ALL);
  }

  int below(int limit) {
    return note(random.nextInt(limit));
  }

  boolean oneIn(int count) {
    return note(random.nextInt(count) == 0);
  }

  <T> T pick(List<T> choices) {
    return note(any(choices));
  }

  /** Each of these is now and then a path of any kind, even one that runs through a file. */
  Path file() {
    return note(likely(existing.stream().filter(FileStatus::isFile).toList()));
  }

  Path directory() {
    return note(likely(existing.stream().filter(FileStatus::isDirectory).toList()));
  }

  Path entry() {
    return note(likely(existing));
  }

  Path fresh() {
    List<FileStatus> directories = existing.stream().filter(FileStatus::isDirectory).toList();
    return note(new Path(random.nextInt(4) == 0 ? root : likely(directories), any(NAMES)));
  }

  Path fileBeside(Path path) {
    return note(
        likely(
            existing.stream()
                .filter(s -> s.isFile() && plain(s).getParent().equals(path.getParent()))
                .toList()));
  }

  /** Often at or next to the end of a chunk or block. */
  int length() {
    int edge = 512 * random.nextInt(6) + random.nextInt(3) - 1;
    return note(random.nextBoolean() ? Math.max(edge, 0) : random.nextInt(3000));
  }

  byte[] bytes() {
    byte[] bytes = new byte[length()];
    random.nextBytes(bytes);
    return bytes;
  }

  FsPermission mode() {
    int usual = any(List.of(0777, 0777, 01777, 0775, 0755));
    return note(new FsPermission((short) (random.nextInt(3) == 0 ? random.nextInt(02000) : usual)));
  }

  List<AclEntry> acl(boolean withAccess, List<String> subjects) {
    List<String> entries = new ArrayList<>(subjects);
    for (int count = 1 + random.nextInt(2); count > 0; count--) {
      String scope = random.nextInt(3) == 0 ? "default:" : "";
      String entry = scope + any(ACL_SUBJECTS);
      if (!entries.contains(entry)) entries.add(entry);
    }
    if (withAccess) entries.replaceAll(e -> e + ":" + any(List.of("rwx", "rwx", "r-x", "-w-")));
    return note(AclEntry.parseAclSpec(String.join(",", entries), withAccess));
  }

  private Path likely(List<FileStatus> wanted) {
    if (!wanted.isEmpty() && random.nextInt(6) != 0) return plain(any(wanted));
    if (existing.isEmpty()) return new Path(root, any(NAMES));
    Path path = plain(any(existing));
    for (int depth = random.nextInt(3); depth > 0; depth--) path = new Path(path, any(NAMES));
    return path;
  }

  private static Path plain(FileStatus status) {
    return Path.getPathWithoutSchemeAndAuthority(status.getPath());
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private <T> T note(T value) {
    drawn.add(value);
    return value;
  }
}
