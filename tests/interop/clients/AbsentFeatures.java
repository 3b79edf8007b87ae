import java.net.URI;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/**
 * usage: AbsentFeatures URI
 *
 * <p>Asks what programs ask of any HDFS, about features that this one does not use.
 */
public final class AbsentFeatures {
  public static void main(String[] arguments) throws Exception {
    var fs = (DistributedFileSystem) FileSystem.get(URI.create(arguments[0]), new Configuration());
    Path path = new Path("/plain");
    fs.mkdirs(path);
    ask("encryption zone", () -> fs.getEZForPath(path));
    ask("any encryption zone", () -> fs.listEncryptionZones().hasNext());
    ask("key provider", () -> fs.getKeyProviderUri());
    ask("erasure coding", () -> fs.getErasureCodingPolicy(path));
    ask("token", () -> fs.getDelegationToken("renewer"));
    ask("snapshottable", () -> fs.getSnapshottableDirListing());
    ask("snapshot", () -> fs.createSnapshot(path));
    ask("any cache pool", () -> fs.listCachePools().hasNext());
    ask("any cache directive", () -> fs.listCacheDirectives(null).hasNext());
    ask("storage policy", () -> fs.getStoragePolicy(path).getName());
    ask("enclosing root", () -> fs.getEnclosingRoot(path).toUri().getPath());
    ask("raw path", () -> fs.getFileStatus(new Path("/.reserved/raw/plain")).isDirectory());
  }

  private static void ask(String subject, Callable<Object> question) {
    Object answer;
    try {
      answer = question.call();
    } catch (Exception error) {
      answer = error.getClass().getSimpleName();
    }
    System.out.println(subject + ": " + answer);
  }
}
