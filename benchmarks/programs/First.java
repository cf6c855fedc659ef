import java.util.concurrent.atomic.AtomicInteger;

/** First WORKERS does nine tenths of its work inside one monitor. */
class First {
    static final AtomicInteger taken = new AtomicInteger();

    static void takeTasks() {
        while (taken.getAndIncrement() < 200) {
            Work.work(0.3);
            synchronized (First.class) {
                Work.work(2.7);
            }
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            new Thread(First::takeTasks).start();
        }
    }
}
