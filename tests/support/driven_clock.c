/* A library for LD_PRELOAD that stops the clock of tabq/clock.hpp at what the file TABQ_TEST_CLOCK holds: two
   native 64-bit integers, monotonic and then UTC milliseconds. A test overwrites them in place. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((visibility("default"))) const void* tabq_driven_time(void) {
  const char* path = getenv("TABQ_TEST_CLOCK");
  const int file = path != NULL ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return NULL;
  const void* times = mmap(NULL, 16, PROT_READ, MAP_SHARED, file, 0);
  close(file);
  return times != MAP_FAILED ? times : NULL;
}
