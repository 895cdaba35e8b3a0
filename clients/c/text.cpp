/// The calls that check, parse and format text: prompts, names, settings, durations and times.
#include "arguments.hpp"
#include "object.hpp"

using namespace tabq;
using namespace tabq::c;

tabq_result tabq_clean_prompt(const void* text, size_t size, tabq_bytes** prompt) {
  return call([&] { Out(prompt).store(clean_prompt(bytes(text, size)).value()); });
}

tabq_result tabq_check_prompt(const void* text, size_t size) {
  return call([&] { return check_prompt(bytes(text, size)); });
}

tabq_result tabq_looks_like_command(const void* text, size_t size) {
  return call([&] { return looks_like_command(bytes(text, size)); });
}

tabq_result tabq_printable(const void* bytes, size_t size, bool keep_lines, tabq_bytes** text) {
  return call([&] { Out(text).store(printable(c::bytes(bytes, size), keep_lines)); });
}

tabq_result tabq_check_name(const char* name) {
  return call([&] { return check_name(text(name, "the name")); });
}

tabq_result tabq_check_setting(const char* name, const char* value, tabq_bytes** checked) {
  return call(
      [&] { Out(checked).store(check_setting(text(name, "the name"), text(value, "the value")).value()); });
}

tabq_result tabq_parse_duration(const char* text, int64_t* duration_ms) {
  return call([&] {
    required(duration_ms, "the place for the duration") =
        parse_duration(c::text(text, "the text")).value().count();
  });
}

tabq_result tabq_format_duration(int64_t duration_ms, tabq_bytes** text) {
  return call([&] { Out(text).store(format_duration(Millis(duration_ms))); });
}

tabq_result tabq_parse_time(const char* text, int64_t* time) {
  return call([&] {
    required(time, "the place for the time") = epoch_ms(parse_time(c::text(text, "the text")).value());
  });
}

tabq_result tabq_format_time(int64_t time, tabq_bytes** text) {
  return call([&] { Out(text).store(format_time(Time(Millis(time)))); });
}
