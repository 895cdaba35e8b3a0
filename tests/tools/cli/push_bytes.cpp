// push_bytes TAB queues standard input as it is and prints the id, for items that the CLI would refuse.
#include <iostream>
#include <iterator>

#include "tabq/tabq.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  std::cout << tabq::Tab::open(argv[1]).value().push(bytes).value() << '\n';
}
