import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import tlc2.TLCGlobals;
import tlc2.output.EC;
import tlc2.output.MP;
import tlc2.tool.ModelChecker;
import tlc2.tool.fp.FPSet;
import tlc2.tool.fp.FPSetConfiguration;
import tlc2.tool.fp.MemFPSet;
import tlc2.tool.impl.FastTool;
import tlc2.tool.liveness.LiveWorker;
import tlc2.util.FP64;
import tlc2.util.IdThread;
import tlc2.util.NoopStateWriter;
import util.SimpleFilenameToStream;
import util.ToolIO;
import util.UniqueString;

/**
 * Runs TLC 2.15 on the module M of each folder that standard input names. TLC's messages for one
 * folder end with a line "@@@". One JVM serves them all, as starting it costs more than a search.
 * In a folder with a file named "translate", the PlusCal translator runs first.
 */
public final class Batch {
    /** TLC takes exponential time on some guards. */
    private static final long TIME_LIMIT_MS = 10_000;

    private Batch() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        TLCGlobals.tool = true;
        TLCGlobals.lnCheck = "final";
        TLCGlobals.chkptDuration = 0;
        FP64.Init(0);
        Timer timer = new Timer(true);
        BufferedReader folders = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String folder = folders.readLine(); folder != null; folder = folders.readLine()) {
            forgetLastSpecification();
            TimerTask giveUp = new TimerTask() {
                @Override
                public void run() {
                    System.out.println("@@@ too slow");
                    Runtime.getRuntime().halt(1);
                }
            };
            timer.schedule(giveUp, TIME_LIMIT_MS);
            try {
                check(Path.of(folder));
            } catch (Exception | StackOverflowError error) {
                MP.printError(EC.GENERAL, String.valueOf(error));
            }
            giveUp.cancel();
            System.out.println("@@@");
            System.out.flush();
        }
        System.exit(0);
    }

    private static void forgetLastSpecification() throws ReflectiveOperationException {
        // TLC keeps, in each name, where its variable or its definition is.
        UniqueString.internTbl.toMap().values().forEach(name -> name.setLoc(-1));
        TLCGlobals.mainChecker = null;
        IdThread.resetCurrentState();
        ToolIO.reset();
        // Once one lasso has been found, no further one would be reported.
        Field finder = LiveWorker.class.getDeclaredField("errFoundByThread");
        finder.setAccessible(true);
        finder.setInt(null, -1);
    }

    private static boolean translate(Path module) throws ReflectiveOperationException {
        Method run = Class.forName("pcal.trans").getDeclaredMethod("runMe", String[].class);
        run.setAccessible(true);
        // In its other mode the translator ends the JVM after an error.
        ToolIO.setMode(ToolIO.TOOL);
        Object status = run.invoke(null, (Object) new String[] {"-nocfg", module.toString()});
        String[] messages = ToolIO.getAllMessages();
        ToolIO.setMode(ToolIO.SYSTEM);
        if (!status.equals(0)) {
            System.out.println("@@@ not translated\n" + String.join("\n", messages));
        }
        return status.equals(0);
    }

    private static void check(Path folder) throws Exception {
        if (Files.exists(folder.resolve("translate")) && !translate(folder.resolve("M.tla"))) {
            return;
        }
        ToolIO.setUserDir(folder.toString());
        FastTool tool = new FastTool(folder + "/", "M", "M", new SimpleFilenameToStream());
        String states = Files.createDirectories(folder.resolve("states")).toString();
        FPSet seen = new MemFPSet(new FPSetConfiguration()).init(1, states, "M");
        ModelChecker checker = new ModelChecker(
                tool,
                states,
                new NoopStateWriter(),
                !Files.exists(folder.resolve("no-deadlock")),
                null,
                CompletableFuture.completedFuture(seen),
                System.currentTimeMillis());
        TLCGlobals.mainChecker = checker;
        checker.modelCheck();
    }
}
