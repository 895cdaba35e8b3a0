#include <stdio.h>
#include <stdlib.h>

#include "driver.h"

json_t* request;
tabq_result first_error;

struct Scratch {
  struct Scratch* next;
  int64_t bytes[];
};
static struct Scratch* scratches;

const char* text(const json_t* object, const char* name) {
  return json_string_value(json_object_get(object, name));
}

int64_t number(const json_t* object, const char* name) {
  return json_integer_value(json_object_get(object, name));
}

bool flag(const json_t* object, const char* name) { return json_is_true(json_object_get(object, name)); }

void* scratch(size_t count, size_t size) {
  struct Scratch* block = calloc(1, sizeof *block + count * size);
  block->next = scratches;
  scratches = block;
  return block->bytes;
}

tabq_result check(tabq_result result) {
  if (result < 0 && first_error == 0) first_error = result;
  return result;
}

int main(void) {
  while ((request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL)) != NULL) {
    first_error = 0;
    json_t* result = run(text(request, "verb"));
    json_t* reply = first_error == 0 ? json_pack("{sO}", "ok", result)
                                     : json_pack("{ssss}", "error", tabq_error_name(first_error), "message",
                                                 tabq_error_message());
    json_dumpf(reply, stdout, 0);
    puts("");
    fflush(stdout);
    json_decref(reply);
    json_decref(result);
    json_decref(request);
    while (scratches != NULL) {
      struct Scratch* next = scratches->next;
      free(scratches);
      scratches = next;
    }
  }
}
