import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;

/** Uses Hadoop's webhdfs:// client on HOST:PORT, and checks it against the hdfs:// client. */
public class OverWebHdfs {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    settings.addResource(new Path(System.getenv("DASSIE_HOME"), "hadoop-conf/core-site.xml"));
    FileSystem web = FileSystem.get(URI.create("webhdfs://" + arguments[0]), settings);
    FileSystem rpc = FileSystem.get(settings);
    oddNames(web);
    blocks(web, rpc);
    attributes(web, rpc);
    expectFailure(FileNotFoundException.class, () -> web.open(new Path("/absent")).read());
    expectFailure(FileAlreadyExistsException.class, () -> write(web, new Path("/big"), 5 << 20));
    expectFailure(
        IOException.class,
        () -> FileSystem.get(URI.create("hdfs://" + arguments[0]), settings).exists(new Path("/")),
        "hdfs:// needs port " + rpc.getUri().getPort());
    System.out.println("done");
  }

  static void oddNames(FileSystem web) throws IOException {
    web.mkdirs(new Path("/odd"));
    for (String name : new String[] {"a+b", "50%", "t=10%3A30", "k=v;&", "a b", "数据"}) {
      Path first = new Path("/first/" + name);
      Path path = new Path("/odd/" + name);
      write(web, first, 10);
      expect(name, web.listStatus(first.getParent())[0].getPath().getName());
      expect(true, web.rename(first, path));
      try (FSDataOutputStream out = web.append(path)) {
        out.write(1);
      }
      expect(11, web.open(path).readAllBytes().length);
    }
  }

  static void blocks(FileSystem web, FileSystem rpc) throws IOException {
    Path path = new Path("/big");
    byte[] content = write(web, path, (3 << 20) + 5);
    expect(true, Arrays.equals(content, rpc.open(path).readAllBytes()));
    try (FSDataInputStream in = web.open(path)) {
      for (int position : new int[] {2 << 20, 7, content.length - 1}) {
        in.seek(position);
        expect(content[position], (byte) in.read());
      }
      expect(-1, in.read());
    }
    expect(rpc.getFileChecksum(path), web.getFileChecksum(path));
    expect(
        Arrays.toString(rpc.getFileBlockLocations(path, 0, content.length)),
        Arrays.toString(web.getFileBlockLocations(path, 0, content.length)));
    expect(rpc.getContentSummary(path).toString(), web.getContentSummary(path).toString());
    expect(rpc.getServerDefaults(path).getBlockSize(), web.getServerDefaults().getBlockSize());
  }

  static void attributes(FileSystem web, FileSystem rpc) throws IOException {
    Path path = new Path("/big");
    web.modifyAclEntries(path, AclEntry.parseAclSpec("user:ada:rw-,user:bob:r--", true));
    web.removeAclEntries(path, AclEntry.parseAclSpec("user:bob", false));
    expect("[user:ada:rw-, group::r--]", web.getAclStatus(path).getEntries().toString());
    web.setXAttr(path, "user.bytes", new byte[] {0, -1});
    expect("[0, -1]", Arrays.toString(web.getXAttr(path, "user.bytes")));
    expect(rpc.listXAttrs(path), web.listXAttrs(path));
    web.setTimes(path, 1000, -1);
    expect(1000L, web.listStatusIterator(path).next().getModificationTime());
  }

  static byte[] write(FileSystem fs, Path path, int length) throws IOException {
    byte[] content = new byte[length];
    new Random(length).nextBytes(content);
    try (FSDataOutputStream out = fs.create(path, false, 4096, (short) 1, 1 << 20)) {
      out.write(content);
    }
    return content;
  }

  static void expect(Object wanted, Object found) {
    if (!Objects.equals(wanted, found)) throw new AssertionError(found + " is not " + wanted);
  }

  static void expectFailure(Class<?> type, AutoCloseable step, String... words) {
    try {
      step.close();
    } catch (Exception error) {
      if (type.isInstance(error) && Arrays.stream(words).allMatch(error.toString()::contains)) {
        return;
      }
      throw new AssertionError(error);
    }
    throw new AssertionError("no " + type.getName());
  }
}
