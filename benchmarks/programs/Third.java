import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Third CASE WORKERS runs one of the programs of the third set. */
class Third {
    public static void main(String[] args) {
        ExecutorService pool = Executors.newFixedThreadPool(Integer.parseInt(args[1]));
        if (args[0].equals("reader")) {
            for (int i = 0; i < 150; i++) {
                Work.work(4);
                pool.execute(() -> Work.work(1.2));
            }
        } else {
            for (int i = 0; i < 30; i++) {
                double ms = i == 12 ? 700 : 8;
                pool.execute(() -> Work.work(ms));
            }
        }
        pool.shutdown();
    }
}
