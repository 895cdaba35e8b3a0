/// Digital search trees of nodes: a key's bits choose left or right, and its node is anywhere on that path.
/// They never rebalance or allocate, so a change is a few stores, and no path is longer than a key.
#pragma once

#include "txn.hpp"

namespace tabq::queue {

__extension__ using Key = unsigned __int128;

inline Key make_key(u64 high, u64 low) { return Key{high} << 64 | low; }
inline u64 unsigned_order(i64 value) { return static_cast<u64>(value) ^ (u64{1} << 63); }
inline u64 scatter(Id id) { return id * 0x9E3779B97F4A7C15; }

/// One kind of tree: which links of a node it uses, and the node's key in it. Keys are unique.
struct Index {
  Links Node::* links;
  Key (*key)(const Node&);

  /// Follows the path of `wanted`. Returns the link to the first node that `matches`, or else the null link.
  template <class Match>
  Ref& seek(const Txn& t, Ref& root, Key wanted, Match matches) const {
    Ref* link = &root;
    for (int depth = 0; *link != 0 && !matches(*link); ++depth, wanted <<= 1) {
      check_depth(t, depth);
      link = &(t.at<Node>(*link).*links)[static_cast<u32>(wanted >> 127)];
    }
    return *link;
  }

  void insert(Txn& t, Ref& root, Ref ref) const;
  void erase(Txn& t, Ref& root, Ref ref) const;
  [[nodiscard]] Ref least(const Txn& t, Ref root) const;

  /// These also update Tree::first.
  void insert(Txn& t, Tree& tree, Ref ref) const;
  void erase(Txn& t, Tree& tree, Ref ref) const;

  static void check_depth(const Txn& t, int depth) {
    if (depth > 128) t.segment.damaged("a loop in an index");
  }
};

extern const Index by_id;
extern const Index by_key;
extern const Index by_rank;
extern const Index by_due;
extern const Index by_dependency;
extern const Index by_claim;

/// Ids and keys are spread over many trees, as in a hash table, by bits that the trees do not branch on.
inline Ref& id_root(Root& q, Id id) { return q.ids[id % index_roots]; }
inline Key id_key(Id id) { return make_key(scatter(id / index_roots), id); }
inline Ref& key_root(Root& q, u64 key_hash) { return q.keys[(key_hash >> 1) % index_roots]; }

}  // namespace tabq::queue
