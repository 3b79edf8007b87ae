import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** Turns what a cluster says into text, without what rightly differs: hosts, ids and clocks. */
final class Describe {
  /** Times below this were set by an operation, and the others come from the clock. */
  static final int LATEST_SET_TIME = 1_000_000;

  static String status(FileStatus status) {
    return String.format(
        "%s %s%s%s %s:%s length %d x%d blocks of %d, modified %s",
        status.getPath().toUri().getPath(),
        status.isDirectory() ? "d" : "-",
        status.getPermission(),
        status.hasAcl() ? "+" : "",
        status.getOwner(),
        status.getGroup(),
        status.getLen(),
        status.getReplication(),
        status.getBlockSize(),
        status.getModificationTime() < LATEST_SET_TIME ? status.getModificationTime() : "now");
  }

  static String summary(ContentSummary summary) {
    return summary.toString(true).replaceAll(" +", " ") + "space " + summary.getSpaceConsumed();
  }

  static String blocks(BlockLocation[] blocks) {
    return Arrays.stream(blocks).map(b -> b.getOffset() + "+" + b.getLength()).toList().toString();
  }

  static String xattrs(Map<String, byte[]> attributes) {
    Map<String, String> sorted = new TreeMap<>();
    attributes.forEach((name, value) -> sorted.put(name, Arrays.toString(value)));
    return sorted.toString();
  }

  static String content(DistributedFileSystem fs, Path path) throws IOException {
    try (FSDataInputStream in = fs.open(path)) {
      byte[] bytes = in.readAllBytes();
      return bytes.length + " bytes with hash " + Arrays.hashCode(bytes);
    }
  }

  /** Sorted, since HDFS compares the bytes of names as signed numbers and Dassie does not. */
  static List<FileStatus> list(DistributedFileSystem fs, Path path) throws IOException {
    return Arrays.stream(fs.listStatus(path)).sorted().toList();
  }

  /** Everything below a directory. */
  static List<FileStatus> walk(DistributedFileSystem fs, Path directory) throws IOException {
    List<FileStatus> found = new ArrayList<>();
    for (FileStatus status : list(fs, directory)) {
      found.add(status);
      if (status.isDirectory()) found.addAll(walk(fs, status.getPath()));
    }
    return found;
  }

  /** A line for each entry below a directory, with all that can be known of it. */
  static String tree(DistributedFileSystem fs, Path directory) throws IOException {
    StringBuilder text = new StringBuilder();
    for (FileStatus status : walk(fs, directory)) {
      Path path = status.getPath();
      text.append(status(status)).append(" ").append(fs.getAclStatus(path).getEntries());
      text.append(xattrs(fs.getXAttrs(path))).append(summary(fs.getContentSummary(path)));
      if (status.isFile()) {
        text.append(fs.isFileClosed(path) ? " closed " : " open ").append(content(fs, path));
        text.append(blocks(fs.getFileBlockLocations(path, 0, Long.MAX_VALUE)));
      }
      text.append("\n");
    }
    return text.toString();
  }
}
