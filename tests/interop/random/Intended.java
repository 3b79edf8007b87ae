import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.NSQuotaExceededException;

/** Where Dassie differs from HDFS on purpose. docs/compatibility.md lists these. */
final class Intended {
  /** HDFS lets a rename replace another user's file in a sticky directory, so is not asked to. */
  static boolean keepsStickyTarget(String operation, Side.Outcome dassie) {
    return operation.equals("rename2") && dassie.says("may not replace");
  }

  /**
   * When a name quota stops a call, HDFS has already made some parents, or deleted the file that
   * was to be overwritten. Dassie has changed nothing. This brings both to the same state.
   */
  static Side.Call leavingNoTrace(Path path, Side.Call create) {
    return (fs, side) -> {
      Path topmost = path;
      while (!side.superuser().exists(topmost.getParent())) topmost = topmost.getParent();
      try {
        return create.run(fs, side);
      } catch (NSQuotaExceededException error) {
        side.superuser().delete(topmost, true);
        side.superuser().setTimes(topmost.getParent(), 0, -1);
        throw error;
      }
    };
  }

  /** HDFS needs room in a space quota to cut inside a block. Dassie lets any file shrink. */
  static boolean mayCutInsideBlock(Side side, Path file) throws IOException {
    DistributedFileSystem fs = side.superuser();
    for (Path above = file.getParent(); !above.isRoot(); above = above.getParent()) {
      if (fs.exists(above) && fs.getContentSummary(above).getSpaceQuota() >= 0) return false;
    }
    return true;
  }

  /**
   * The writer of a deleted file loses its datanode at HDFS's next heartbeat, which may fall before
   * any call. In Dassie it fails when it next asks the namenode.
   */
  static boolean endsWriterOfDeletedFile(String operation, Side.Outcome apache) {
    return (operation.equals("flush") || operation.equals("close")) && apache.says("All datanodes");
  }

  static boolean answersDifferently(String operation, Side.Outcome apache, Side.Outcome dassie) {
    // HDFS tells a reader which files are missing from a directory that the reader may not enter.
    boolean hidesAbsence =
        operation.equals("askFile")
            && apache.text().equals("java.io.FileNotFoundException")
            && dassie.says("access=EXECUTE");
    // HDFS holds a sticky bit against a user who only wants to count the files below it.
    boolean counts = operation.equals("askEntry") && apache.says("sticky bit") && !dassie.failed();
    return hidesAbsence || counts;
  }
}
