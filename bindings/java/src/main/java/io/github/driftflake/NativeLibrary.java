package io.github.driftflake;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;

/** Finds and loads the Rust library. */
final class NativeLibrary {
  private static final String LIBRARY_PROPERTY = "driftflake.library";
  private static final String TMPDIR_PROPERTY = "driftflake.tmpdir";
  private static final String FILE_NAME = System.mapLibraryName("driftflake_jni");

  private static volatile boolean isLoaded;

  private NativeLibrary() {}

  /** Not a static initializer, which would show the cause of a failure only to its first caller. */
  static void load() {
    if (!isLoaded) {
      loadOnce();
    }
  }

  private static synchronized void loadOnce() {
    if (isLoaded) {
      return;
    }
    String chosen = System.getProperty(LIBRARY_PROPERTY, "");
    if (chosen.isEmpty()) {
      loadBundled();
    } else {
      loadChosen(Path.of(chosen).toAbsolutePath());
    }
    isLoaded = true;
  }

  @SuppressWarnings("restricted")
  private static void loadChosen(Path library) {
    try {
      System.load(library.toString());
    } catch (UnsatisfiedLinkError cause) {
      throw failure(
          String.format(
              "from %s (%s); correct -D%s, or leave it out to use the library in the jar",
              library, cause.getMessage(), LIBRARY_PROPERTY),
          cause);
    }
  }

  private static void loadBundled() {
    String target = target(System.getProperty("os.name"), System.getProperty("os.arch"), maps());
    String resource = "/io/github/driftflake/native/" + target + "/" + FILE_NAME;
    String directory = System.getProperty(TMPDIR_PROPERTY, System.getProperty("java.io.tmpdir"));
    InputStream bundled = NativeLibrary.class.getResourceAsStream(resource);
    if (bundled == null) {
      throw failure(
          String.format(
              "for %s: the jar has no %s; build the crate driftflake-jni on this platform, and"
                  + " set -D%s to the path of its %s",
              target, resource, LIBRARY_PROPERTY, FILE_NAME),
          null);
    }
    try (bundled) {
      loadCopy(bundled, Path.of(directory).toAbsolutePath());
    } catch (IOException | UnsatisfiedLinkError cause) {
      throw failure(
          String.format(
              "through the directory %s (%s); set -D%s to a directory that is writable and not"
                  + " mounted noexec, or -D%s to the path of a copy of the jar's %s",
              directory, cause, TMPDIR_PROPERTY, LIBRARY_PROPERTY, resource),
          cause);
    }
  }

  /**
   * The file is new and private, so no other account can swap it. Each class loader gets its own,
   * since the JVM lets only one load a given path.
   */
  @SuppressWarnings("restricted")
  private static void loadCopy(InputStream library, Path directory) throws IOException {
    Path copy = Files.createTempFile(directory, "driftflake-", "-" + FILE_NAME);
    try {
      try (OutputStream out =
          Files.newOutputStream(copy, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
        library.transferTo(out);
      }
      System.load(copy.toString());
    } finally {
      // Windows refuses while the library is loaded, which is no reason to fail.
      copy.toFile().delete();
    }
  }

  /** Names a platform as Rust does. Only the files that the JVM has mapped show its libc. */
  static String target(String osName, String osArch, String maps) {
    String arch = osArch.equals("amd64") ? "x86_64" : osArch;
    if (osName.startsWith("Linux")) {
      return arch + (maps.contains("/ld-musl-") ? "-unknown-linux-musl" : "-unknown-linux-gnu");
    } else if (osName.startsWith("Mac")) {
      return arch + "-apple-darwin";
    } else if (osName.startsWith("Windows")) {
      return arch + "-pc-windows-msvc";
    }
    return arch + "-unknown-" + osName.toLowerCase(Locale.ROOT);
  }

  private static String maps() {
    try {
      return Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1);
    } catch (IOException notLinux) {
      return "";
    }
  }

  private static UnsatisfiedLinkError failure(String detail, Throwable cause) {
    var error = new UnsatisfiedLinkError("driftflake cannot load its native library " + detail);
    error.initCause(cause);
    return error;
  }
}
