/* Queues two jobs, and works them off. Build it with: cc c.c $(pkg-config --cflags --libs tabq) */
#include <stdio.h>
#include <stdlib.h>
#include <tabq.h>

static tabq_result check(tabq_result result) {
  if (result >= 0) return result;
  fprintf(stderr, "%s\n", tabq_error_message());
  exit(EXIT_FAILURE);
}

int main(void) {
  tabq_tab* tab;
  check(tabq_open("example", NULL, &tab));
  check(tabq_push(tab, "resize a.png", 12));
  check(tabq_push(tab, "resize b.png", 12));
  check(tabq_sync(tab, TABQ_FOREVER)); /* Now they survive a power cut too. */

  /* If this process dies before the ack, the job is queued again. */
  tabq_item* item = NULL;
  while (check(tabq_claim(tab, 0, &item))) {
    printf("done: %s\n", item->data.data);
    check(tabq_ack(tab, item->id));
  }
  tabq_free(item);
  tabq_free(tab);
}
