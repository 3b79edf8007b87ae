import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * usage: Compare APACHE_URI DASSIE_URI FIRST_SEED SEEDS STEPS
 *
 * <p>Makes the same random calls on both clusters. A seed's run ends at its first difference, which
 * goes to standard error. Standard output names what succeeded and what was thrown on both.
 * With -Dverbose=true, every step is reported.
 */
public final class Compare {
  private static final int STEPS_BETWEEN_TREES = 50;

  private final Side apache;
  private final Side dassie;
  private final Set<String> seen = new TreeSet<>();

  private Compare(String apacheUri, String dassieUri) throws Exception {
    apache = new Side(apacheUri);
    dassie = new Side(dassieUri);
  }

  public static void main(String[] arguments) throws Exception {
    Compare compare = new Compare(arguments[0], arguments[1]);
    long first = Long.parseLong(arguments[2]);
    boolean same = true;
    for (long seed = first; seed < first + Long.parseLong(arguments[3]); seed++) {
      same &= compare.run(seed, Integer.parseInt(arguments[4]));
    }
    compare.seen.forEach(System.out::println);
    // Skips the clients' closing of the files that are still open.
    Runtime.getRuntime().halt(same ? 0 : 1);
  }

  private boolean run(long seed, int steps) throws Exception {
    Path root = new Path("/seed-" + seed);
    for (Side side : List.of(apache, dassie)) {
      side.writers.clear();
      side.superuser().delete(root, true);
      side.superuser().mkdirs(root);
      side.superuser().setPermission(root, new FsPermission((short) 0777));
    }
    Dice dice = new Dice(seed, root);
    for (int step = 1; step <= steps; step++) {
      dice.reset(Describe.walk(dassie.superuser(), root));
      String where = "seed " + seed + ", step " + step;
      if (!step(dice, where)) return false;
      if (step % STEPS_BETWEEN_TREES == 0 && !haveSameTree(root, where)) return false;
    }
    return true;
  }

  private boolean step(Dice dice, String where) {
    Operations.Operation operation = dice.operation();
    int user = dice.oneIn(2) ? 0 : dice.below(Side.USERS.size());
    Side.Call call = operation.draw().apply(dice);
    Side.Outcome actual = dassie.run(user, call);
    if (Intended.keepsStickyTarget(operation.name(), actual)) return true;
    Side.Outcome expected = apache.run(user, call);
    if (Intended.answersDifferently(operation.name(), expected, actual)) return true;
    if (Intended.endsWriterOfDeletedFile(operation.name(), expected)) {
      dassie.writers.keySet().retainAll(apache.writers.keySet());
      return true;
    }
    String report = String.format("%s: %s by %s %s%n  Apache: %s%n  Dassie: %s",
        where, operation.name(), Side.USERS.get(user), dice, expected, actual);
    boolean same = expected.text().equals(actual.text());
    if (!same || Boolean.getBoolean("verbose")) System.err.println(report);
    if (same) seen.add(expected.failed() ? expected.text() : operation.name());
    return same;
  }

  private boolean haveSameTree(Path root, String where) throws Exception {
    List<String> expected = Describe.tree(apache.superuser(), root).lines().toList();
    List<String> actual = Describe.tree(dassie.superuser(), root).lines().toList();
    if (expected.equals(actual)) return true;
    System.err.println(where + ": the trees differ");
    printExtraLines("Apache", expected, actual);
    printExtraLines("Dassie", actual, expected);
    return false;
  }

  private static void printExtraLines(String side, List<String> lines, List<String> others) {
    for (String line : lines) {
      if (!others.contains(line)) System.err.println("  " + side + ": " + line);
    }
  }
}
