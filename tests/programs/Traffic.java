// SPDX-License-Identifier: GPL-2.0
// Two threads count in adjacent elements of one array.
import java.util.concurrent.atomic.AtomicIntegerArray;

public class Traffic {
    static void send(AtomicIntegerArray counts, int times) {
        while (times-- > 0)
            counts.incrementAndGet(0);
    }

    static void receive(AtomicIntegerArray counts, int times) {
        while (times-- > 0)
            counts.incrementAndGet(1);
    }

    public static void main(String[] args) {
        AtomicIntegerArray counts = new AtomicIntegerArray(2);
        new Thread(() -> send(counts, 25_000_000)).start();
        new Thread(() -> receive(counts, 25_000_000)).start();
    }
}
