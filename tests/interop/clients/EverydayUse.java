import java.net.URI;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.AclEntry;

/**
 * usage: EverydayUse URI
 *
 * <p>A program with no settings, which runs on Hadoop 2 and 3. It prints what it sees.
 */
public final class EverydayUse {
  private static final int BLOCK_SIZE = 1 << 20;

  public static void main(String[] arguments) throws Exception {
    URI uri = URI.create(arguments[0]);
    FileSystem fs = FileSystem.get(uri, new Configuration());
    Path draft = new Path("work/draft");
    Path log = new Path("work/log");

    try (FSDataOutputStream out = fs.create(draft)) {
      out.writeBytes("flushed");
      out.hflush();
      System.out.println("open file: " + read(fs, draft));
      out.writeBytes(" and");
    }
    try (FSDataOutputStream out = fs.append(draft)) {
      out.writeBytes(" longer");
    }
    FileContext.getFileContext(uri).rename(fs.makeQualified(draft), fs.makeQualified(log));
    System.out.println("renamed: " + read(fs, log));

    Path numbers = new Path("work/numbers");
    try (FSDataOutputStream out = fs.create(numbers, false, 4096, (short) 3, BLOCK_SIZE)) {
      for (int number = 0; number < BLOCK_SIZE * 5 / 8; number++) out.writeInt(number);
    }
    try (FSDataInputStream in = fs.open(numbers)) {
      in.seek(2 * BLOCK_SIZE);
      System.out.println("first of the third block: " + in.readInt());
    }

    fs.modifyAclEntries(log, AclEntry.parseAclSpec("user:bin:r--", true));
    fs.setXAttr(log, "user.colour", "grey".getBytes(StandardCharsets.UTF_8));
    System.out.println("acl: " + fs.getAclStatus(log).getEntries());
    System.out.println("colour: " + new String(fs.getXAttr(log, "user.colour")));

    RemoteIterator<LocatedFileStatus> files = fs.listFiles(new Path("work"), true);
    while (files.hasNext()) {
      LocatedFileStatus file = files.next();
      BlockLocation[] blocks = file.getBlockLocations();
      System.out.printf("%s: %d bytes in %d blocks on %s%n",
          file.getPath().getName(), file.getLen(), blocks.length, blocks[0].getHosts()[0]);
    }
    System.out.println("total: " + fs.getContentSummary(new Path("work")).getLength());
    System.out.println("deleted: " + fs.delete(log, false) + ", again: " + fs.delete(log, false));
  }

  private static String read(FileSystem fs, Path path) throws Exception {
    try (FSDataInputStream in = fs.open(path)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
