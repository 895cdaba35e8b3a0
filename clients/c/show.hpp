/// Each value of the C++ client as its C struct, which points into the value and into `tags`.
#pragma once

#include "tabq.h"
#include "tabq/tabq.hpp"

namespace tabq::c {

using Tags = std::vector<tabq_attribute>;
using Attribute = std::pair<std::string, std::string>;

struct Delivery {
  Next next;
  tabq_item item{};
};

struct StatusWithActions {
  Status status;
  std::vector<tabq_action> actions;
  std::vector<const tabq_action*> at;
};

tabq_bytes show(const std::string& bytes, Tags& tags);
tabq_attribute show(const Attribute& attribute, Tags& tags);
tabq_item show(const Item& item, Tags& tags);
tabq_view show(const View& view, Tags& tags);
tabq_loan show(const Loan& loan, Tags& tags);
tabq_watch show(const Watch& watch, Tags& tags);
tabq_status show(StatusWithActions& held, Tags& tags);
tabq_turn show(const Turn& turn, Tags& tags);
tabq_setting show(const Setting& setting, Tags& tags);
tabq_repeat show(const Repeat& repeat, Tags& tags);
tabq_next_result show(Delivery& delivery, Tags& tags);
tabq_dependent show(const Dependent& dependent, Tags& tags);
tabq_broker show(const BrokerInfo& broker, Tags& tags);

template <class Element>
struct List {
  std::vector<Element> elements;
  std::vector<std::pair<decltype(show(std::declval<Element&>(), std::declval<Tags&>())), Tags>> shown;
  std::vector<const void*> at;
};

/// A list of C strings, with no struct around each.
struct Names {
  std::vector<std::string> names;
  std::vector<const void*> at;
};

tabq_list show(Names& list, Tags& tags);

template <class Element>
tabq_list show(List<Element>& list, Tags& /*tags*/) {
  list.shown.resize(list.elements.size());
  list.at.resize(list.elements.size());
  for (std::size_t i = 0; i < list.elements.size(); ++i) {
    auto& [shown, tags] = list.shown[i];
    shown = show(list.elements[i], tags);
    list.at[i] = &shown;
  }
  return {sizeof(tabq_list), list.at.size(), list.at.data()};
}

template <class Value>
using ShownAs = decltype(show(std::declval<Value&>(), std::declval<Tags&>()));

/// name() gives whole string literals, so each ends with a NUL.
template <class Enum>
const char* name_or_null(const std::optional<Enum>& value) {
  return value ? name(*value).data() : nullptr;
}

inline std::int64_t ms(Time time) { return time.time_since_epoch().count(); }

}  // namespace tabq::c
