import java.nio.file.Files;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** What streams.cc does, with Hadoop's client. */
public class Streams {
  public static void main(String[] arguments) throws Exception {
    String verb = arguments[0];
    Path path = new Path(arguments[1]);
    byte[] buffer = new byte[Integer.parseInt(arguments[2])];
    long count = Long.parseLong(arguments[3]);
    Configuration settings = new Configuration();
    settings.setInt("dfs.replication", 1);
    FileSystem fs = path.getFileSystem(settings);
    fs.exists(path);

    long digest = 0;
    long started = System.nanoTime();
    if (verb.equals("write") || verb.equals("hflush")) {
      try (var out = fs.create(path)) {
        for (long index = 0; index < count; index++) {
          Arrays.fill(buffer, (byte) index);
          out.write(buffer);
          if (verb.equals("hflush")) out.hflush();
        }
      }
    } else {
      long places = fs.getFileStatus(path).getLen() - buffer.length + 1;
      java.util.Random random = new java.util.Random(1);
      try (var in = fs.open(path)) {
        for (long index = 0; index < count; index++) {
          if (verb.equals("pread")) {
            in.readFully(random.nextLong(places), buffer);
          } else {
            in.readNBytes(buffer, 0, buffer.length);
          }
          digest = 31 * digest + buffer[0] + buffer[buffer.length - 1];
        }
      }
    }
    System.out.println((System.nanoTime() - started) / 1e9);
    Files.writeString(java.nio.file.Path.of(arguments[4]), digest + "\n");
  }
}
