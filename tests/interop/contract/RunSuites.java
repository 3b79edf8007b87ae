import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Comparator;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs every suite, and prints how many of its tests passed, were skipped and failed. */
public final class RunSuites {
  public static void main(String[] arguments) {
    Class<?>[] suites = Suites.class.getClasses();
    Arrays.sort(suites, Comparator.comparing(Class::getName));
    for (Class<?> suite : suites) {
      var listener = new SummaryGeneratingListener();
      var request = LauncherDiscoveryRequestBuilder.request().selectors(selectClass(suite)).build();
      LauncherFactory.create().execute(request, listener);
      var result = listener.getSummary();
      System.out.printf(
          "%s: %d passed, %d skipped, %d failed%n",
          suite.getSimpleName(),
          result.getTestsSucceededCount(),
          result.getTestsSkippedCount() + result.getTestsAbortedCount(),
          result.getTotalFailureCount());
      result.printFailuresTo(new PrintWriter(System.err, true));
    }
    // Some suites leave threads running.
    System.exit(0);
  }
}
