import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.io.MultipleIOException;
import org.apache.hadoop.ipc.RemoteException;

/** One of the two clusters that are compared: a client for each user, and the open files. */
final class Side {
  /** The superuser, and two users who have a group of their own name on any Debian system. */
  static final List<String> USERS = List.of(System.getProperty("user.name"), "daemon", "bin");

  static final int BLOCK_SIZE = 1024;

  interface Call {
    Object run(DistributedFileSystem fs, Side side) throws Exception;
  }

  final Map<Integer, FSDataOutputStream> writers = new HashMap<>();
  private final List<DistributedFileSystem> clients = new ArrayList<>();

  Side(String uri) throws IOException, InterruptedException {
    Configuration settings = new Configuration();
    settings.setInt("dfs.blocksize", BLOCK_SIZE);
    settings.setInt("dfs.replication", 1);
    // Apache's namenode often needs a second `complete`, which by default waits 400 ms.
    settings.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 2);
    settings.setInt("dfs.client.block.write.locateFollowingBlock.retries", 15);
    for (String user : USERS) {
      clients.add((DistributedFileSystem) FileSystem.newInstance(URI.create(uri), settings, user));
    }
  }

  DistributedFileSystem superuser() {
    return clients.get(0);
  }

  /** The result, or the class of the exception. The message is not compared. */
  record Outcome(String text, String message) {
    boolean failed() {
      return message != null;
    }

    boolean says(String words) {
      return failed() && message.contains(words);
    }
  }

  Outcome run(int user, Call call) {
    try {
      return new Outcome(String.valueOf(call.run(clients.get(user), this)), null);
    } catch (Exception error) {
      String message = String.valueOf(error.getMessage()).lines().findFirst().orElse("");
      return new Outcome(classOf(error), message);
    }
  }

  /** How the client wraps a failure depends on which of its threads meets it first. */
  private static String classOf(Exception error) {
    if (error instanceof MultipleIOException several) {
      return classOf(several.getExceptions().get(0));
    }
    return error instanceof RemoteException remote
        ? remote.getClassName()
        : error.getClass().getName();
  }
}
