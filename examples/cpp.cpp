// Queues two jobs, and works them off.
#include <iostream>
#include <tabq/tabq.hpp>

int main() try {
  auto tab = tabq::Tab::open("example").value();
  tab.push("resize a.png").value();
  tab.push("resize b.png").value();
  tab.sync().value();  // Now they survive a power cut too.

  // If this process dies before the ack, the job is queued again.
  for (tabq::Item item; tab.claim(item).value();) {
    std::cout << "done: " << item.data << '\n';
    tab.ack(item.id).value();
  }
} catch (const tabq::Failure& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
