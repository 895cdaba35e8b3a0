#include "tree.hpp"

namespace tabq::queue {

const Index by_id{&Node::by_id, [](const Node& node) { return id_key(node.record.id); }};
const Index by_key{&Node::by_key, [](const Node& node) { return make_key(node.key_hash, node.record.id); }};
const Index by_rank{&Node::by_place, [](const Node& node) {
                      return make_key(unsigned_order(node.record.rank.major), node.record.rank.minor);
                    }};
const Index by_due{&Node::by_place, [](const Node& node) {
                     return make_key(unsigned_order(node.record.due_ms), node.record.id);
                   }};
const Index by_dependency{&Node::by_place, [](const Node& node) {
                            return make_key(u64{static_cast<u32>(node.record.dependency)} << 62,
                                            node.record.id);
                          }};
const Index by_claim{&Node::by_place, [](const Node& node) { return make_key(scatter(node.record.id), 0); }};

void Index::insert(Txn& t, Ref& root, Ref ref) const {
  Node& node = t.at<Node>(ref);
  t.set(node.*links, {});
  t.set(seek(t, root, key(node), [](Ref) { return false; }), ref);
}

void Index::erase(Txn& t, Ref& root, Ref ref) const {
  const Node& node = t.at<Node>(ref);
  Ref& link = seek(t, root, key(node), [&](Ref other) { return other == ref; });
  if (link == 0) t.segment.damaged("an item missing from an index");

  // Any leaf below the node can replace it, because the leaf's key begins with the same bits.
  Ref* leaf = &link;
  for (int depth = 0;; ++depth) {
    check_depth(t, depth);
    Links& below = t.at<Node>(*leaf).*links;
    if (below == Links{}) break;
    leaf = &below[below[1] != 0 ? 1 : 0];
  }
  const Ref replacement = *leaf;
  t.set(*leaf, 0);
  if (replacement == ref) return;
  t.set(t.at<Node>(replacement).*links, node.*links);
  t.set(link, replacement);
}

Ref Index::least(const Txn& t, Ref root) const {
  Ref best = 0;
  Key best_key = 0;
  for (int depth = 0; root != 0; ++depth) {
    check_depth(t, depth);
    const Node& node = t.at<Node>(root);
    if (const Key own = key(node); best == 0 || own < best_key) {
      best = root;
      best_key = own;
    }
    root = (node.*links)[(node.*links)[0] != 0 ? 0 : 1];
  }
  return best;
}

void Index::insert(Txn& t, Tree& tree, Ref ref) const {
  insert(t, tree.root, ref);
  if (tree.first == 0 || key(t.at<Node>(ref)) < key(t.at<Node>(tree.first))) t.set(tree.first, ref);
}

void Index::erase(Txn& t, Tree& tree, Ref ref) const {
  erase(t, tree.root, ref);
  if (tree.first == ref) t.set(tree.first, least(t, tree.root));
}

}  // namespace tabq::queue
