import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;

/**
 * usage: SlowWriter LOCAL_FILE URI
 *
 * <p>Copies half of a file and flushes it. It copies the rest once the file `go-on` exists.
 */
public final class SlowWriter {
  public static void main(String[] arguments) throws Exception {
    byte[] data = Files.readAllBytes(Paths.get(arguments[0]));
    int half = data.length / 2;
    Path path = new Path(arguments[1]);
    try (FSDataOutputStream out = path.getFileSystem(new Configuration()).create(path)) {
      out.write(data, 0, half);
      out.hflush();
      while (!Files.exists(Paths.get("go-on"))) Thread.sleep(10);
      out.write(data, half, data.length - half);
    }
  }
}
