import java.util.concurrent.locks.LockSupport;

/** What the Java programs share. See work.h for the variables. */
class Work {
    static final boolean SLEEPS = System.getenv("SLEEP") != null;
    static final double STEPS = Double.parseDouble(System.getenv("JAVA_STEPS"));
    static volatile long sink;

    static void work(double ms) {
        if (SLEEPS) {
            long end = System.nanoTime() + (long) (ms * 1e6);
            while (System.nanoTime() < end) {
                LockSupport.parkNanos(end - System.nanoTime());
            }
            return;
        }
        long state = sink;
        for (long steps = (long) (ms * STEPS); steps > 0; steps--) {
            state = (state ^ state >>> 7) * 6364136223846793005L + 1;
        }
        sink = state;
    }

    public static void main(String[] args) {
        work(Double.parseDouble(args[0]));
    }
}
