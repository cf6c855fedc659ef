import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** Second CASE WORKERS runs one of the programs that were written after the rules were fixed. */
class Second {
    static final ReentrantLock lock = new ReentrantLock();

    static void locked() {
        Work.work(0.5);
        lock.lock();
        Work.work(3);
        lock.unlock();
    }

    public static void main(String[] args) {
        Runnable task = args[0].equals("reentrant") ? Second::locked : () -> Work.work(args[0].equals("pool") ? 12 : 2.5);
        if (args[0].equals("parse-first")) {
            Work.work(450);
        }
        ExecutorService pool = Executors.newFixedThreadPool(Integer.parseInt(args[1]));
        for (int i = 0; i < 160; i++) {
            pool.execute(task);
        }
        pool.shutdown();
    }
}
