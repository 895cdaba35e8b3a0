// The scenarios `poll` and `stream_poll` for Aeron IPC, with the messages and checks of bench/harness.
//
//     AeronPeer SCENARIO FOLDER BYTES SECONDS CPU CPU
//
// This process runs the media driver, and starts one pinned process for each side. One of those prints the
// figures as JSON.

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.Header;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.SleepingIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;

// The driver opens the window, and needs a core to do so. So in a stream, a side that must wait yields.
public final class AeronPeer implements FragmentHandler {
  static final long WARM_UP_NS = 3_000_000_000L;
  // Half of a term may be in flight.
  static final int TERM_BYTES = 16 << 20;
  static final int STRIDE = 64;
  // The fields of a message. A reply carries the latency of the message that it answers.
  static final int SEQUENCE = 0, SENT_NS = 8, LATENCY_NS = 16, LAST = 20, PATTERN = 24;

  final byte[] sent, received;
  final UnsafeBuffer out, in;
  final int trailer;
  final ExclusivePublication publication;
  final Image image;
  final long warmNs, endNs;
  final int[] latencies = new int[1 << 20];
  long nextIn, nextOut, receivedNs;
  boolean timed;

  AeronPeer(Aeron aeron, int side, int bytes, double seconds) {
    sent = new byte[bytes];
    for (int i = 0; i < bytes; ++i) sent[i] = (byte) (i % 251);
    received = new byte[bytes];
    out = new UnsafeBuffer(sent);
    in = new UnsafeBuffer(received);
    trailer = bytes - 8;
    Subscription subscription = aeron.addSubscription(CommonContext.IPC_CHANNEL, 1 + side);
    publication = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, 2 - side);
    while (!publication.isConnected() || subscription.imageCount() == 0) Thread.yield();
    image = subscription.imageAtIndex(0);
    warmNs = System.nanoTime() + WARM_UP_NS;
    endNs = warmNs + (long) (seconds * 1e9);
  }

  void send(long sentNs, int latencyNs, boolean last) {
    out.putLong(SEQUENCE, nextOut);
    out.putLong(SENT_NS, sentNs);
    out.putInt(LATENCY_NS, latencyNs);
    out.putInt(LAST, last ? 1 : 0);
    out.putLong(trailer, nextOut++);
    while (publication.offer(out, 0, sent.length) < 0) Thread.yield();
  }

  @Override
  public void onFragment(DirectBuffer buffer, int offset, int length, Header header) {
    if (length != received.length) throw new AssertionError("a message has the wrong size");
    buffer.getBytes(offset, received);
    if (timed) receivedNs = System.nanoTime();
    if (in.getLong(SEQUENCE) != nextIn
        || in.getLong(trailer) != nextIn++
        || !Arrays.equals(received, PATTERN, trailer, sent, PATTERN, trailer)) {
      throw new AssertionError("a message is damaged or out of order");
    }
  }

  /** Waits for messages, and takes at most `most`. */
  int receive(int most) {
    for (; ; ) {
      int count = image.poll(this, most);
      if (count != 0) return count;
      if (!timed) Thread.yield();
    }
  }

  int latencyNs() {
    return (int) Math.min(receivedNs - in.getLong(SENT_NS), latencies.length - 1);
  }

  /** One round trip. The loops call such methods, so that the JIT compiles each as a whole. */
  boolean ping() {
    boolean last = receivedNs >= endNs;
    send(System.nanoTime(), 0, last);
    receive(1);
    int counted = receivedNs >= warmNs ? 1 : 0;
    latencies[latencyNs()] += counted;
    latencies[in.getInt(LATENCY_NS)] += counted;
    return !last;
  }

  boolean pong() {
    receive(1);
    send(System.nanoTime(), latencyNs(), false);
    return in.getInt(LAST) == 0;
  }

  boolean produce() {
    for (int i = 0; i < STRIDE; ++i) send(0, 0, false);
    return System.nanoTime() < endNs;
  }

  int consume() {
    int count = 0;
    while (count < STRIDE && in.getInt(LAST) == 0) count += receive(STRIDE - count);
    long now = System.nanoTime();
    // A comparison here would first come out true after the warm-up, and undo the compilation.
    return count & (int) ((warmNs - now & now - endNs) >> 63);
  }

  int quantileNs(double share) {
    long rank = (long) Math.ceil(share * Arrays.stream(latencies).asLongStream().sum());
    int ns = 0;
    for (long seen = latencies[0]; seen < rank; ) seen += latencies[++ns];
    return ns;
  }

  void run(boolean streams, int side) {
    timed = !streams;
    if (!streams && side == 0) {
      while (ping()) {}
      System.out.println("{\"p50_ns\": " + quantileNs(0.5) + ", \"p99_ns\": " + quantileNs(0.99) + "}");
    } else if (!streams) {
      while (pong()) {}
    } else if (side == 0) {
      while (produce()) {}
      send(0, 0, true);
    } else {
      long counted = 0;
      while (in.getInt(LAST) == 0) counted += consume();
      System.out.println("{\"messages_per_s\": " + counted * 1e9 / (endNs - warmNs) + "}");
    }
  }

  static Process startSide(String[] arguments, int side) throws Exception {
    List<String> command = new ArrayList<>(List.of("taskset", "-c", arguments[4 + side], "java", "-Dside=" + side));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "AeronPeer"));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).inheritIO().start();
  }

  public static void main(String[] arguments) throws Exception {
    Integer side = Integer.getInteger("side");
    if (side != null) {
      // Aeron's default handler would log a failed check, and go on.
      Aeron.Context context = new Aeron.Context().aeronDirectoryName(arguments[1]).errorHandler(error -> {
        error.printStackTrace();
        Runtime.getRuntime().halt(1);
      });
      try (Aeron aeron = Aeron.connect(context)) {
        new AeronPeer(aeron, side, Integer.parseInt(arguments[2]), Double.parseDouble(arguments[3]))
            .run(arguments[0].equals("stream_poll"), side);
      }
      return;
    }
    MediaDriver.launch(new MediaDriver.Context()
        .aeronDirectoryName(arguments[1])
        .threadingMode(ThreadingMode.SHARED)
        // The default sleeps for up to 1 ms, which halves the rate. One that never sleeps needs a third core.
        .sharedIdleStrategy(new SleepingIdleStrategy(100_000))
        .termBufferSparseFile(false)
        .ipcTermBufferLength(TERM_BYTES)
        .ipcPublicationTermWindowLength(TERM_BYTES / 2)
        .mtuLength(32768)
        .ipcMtuLength(32768));
    Process first = startSide(arguments, 0), second = startSide(arguments, 1);
    Process ended = (Process) CompletableFuture.anyOf(first.onExit(), second.onExit()).join();
    int status = ended.exitValue() != 0 ? 1 : first.waitFor() | second.waitFor();
    first.destroyForcibly();
    second.destroyForcibly();
    Runtime.getRuntime().halt(status);
  }
}
