import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.AbstractFSContract;
import org.apache.hadoop.fs.contract.ContractOptions;

/** What HDFS promises, asked of the cluster that the property `uri` names. */
final class HdfsContract extends AbstractFSContract implements ContractOptions {
  private static final List<String> PROMISES =
      List.of(
          TEST_ROOT_TESTS_ENABLED,
          IS_CASE_SENSITIVE,
          REJECTS_SEEK_PAST_EOF,
          RENAME_RETURNS_FALSE_IF_DEST_EXISTS,
          RENAME_RETURNS_FALSE_IF_SOURCE_MISSING,
          SUPPORTS_APPEND,
          SUPPORTS_ATOMIC_DIRECTORY_DELETE,
          SUPPORTS_ATOMIC_RENAME,
          SUPPORTS_BLOCK_LOCALITY,
          SUPPORTS_CONCAT,
          SUPPORTS_CONTENT_CHECK,
          SUPPORTS_FILE_REFERENCE,
          SUPPORTS_GETFILESTATUS,
          SUPPORTS_HFLUSH,
          SUPPORTS_HSYNC,
          SUPPORTS_POSITIONED_READABLE,
          SUPPORTS_SEEK,
          SUPPORTS_SETTIMES,
          SUPPORTS_STRICT_EXCEPTIONS,
          SUPPORTS_UNBUFFER,
          SUPPORTS_UNIX_PERMISSIONS);

  HdfsContract(Configuration settings) {
    super(settings);
    PROMISES.forEach(promise -> settings.setBoolean(FS_CONTRACT_KEY + promise, true));
  }

  /** Blocks are tiny, so that the suites' files have several. */
  static Configuration settings() {
    Configuration settings = new Configuration();
    FileSystem.setDefaultUri(settings, System.getProperty("uri"));
    settings.setInt("dfs.blocksize", 1024);
    settings.setInt("dfs.replication", 2);
    return settings;
  }

  @Override
  public FileSystem getTestFileSystem() throws IOException {
    return FileSystem.get(settings());
  }

  @Override
  public String getScheme() {
    return "hdfs";
  }

  @Override
  public Path getTestPath() {
    return new Path("/test");
  }
}
