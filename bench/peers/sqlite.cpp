/// A table in SQLite, in WAL mode with prepared statements: `synchronous=NORMAL`, or FULL when durable.
#include <sqlite3.h>

#include "harness/peer.hpp"
#include "harness/sandbox.hpp"

namespace bench {
namespace {

class End final : public Sender, public Receiver {
 public:
  End(const std::string& path, bool durable) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(path.c_str(), &opened);
    database_.reset(opened);
    expect(status);
    expect(sqlite3_busy_timeout(opened, 30'000));
    run(durable ? "PRAGMA synchronous=FULL" : "PRAGMA synchronous=NORMAL");
    run("PRAGMA journal_mode=WAL; CREATE TABLE IF NOT EXISTS queue (id INTEGER PRIMARY KEY, data BLOB)");
    insert_ = prepare("INSERT INTO queue (data) VALUES (?)");
    peek_ = prepare("SELECT 1 FROM queue LIMIT 1");
    take_ = prepare("DELETE FROM queue WHERE id = (SELECT min(id) FROM queue) RETURNING data");
  }

  void send(std::string_view message) override {
    expect(sqlite3_bind_blob64(insert_.get(), 1, message.data(), message.size(), nullptr));
    sqlite3_step(insert_.get());
    expect(sqlite3_reset(insert_.get()));
  }

  /// Polls with a read, which blocks no writer.
  std::string_view receive() override {
    for (bool found = false; !found; expect(sqlite3_reset(peek_.get()))) {
      found = sqlite3_step(peek_.get()) == SQLITE_ROW;
    }
    if (sqlite3_step(take_.get()) != SQLITE_ROW) throw std::runtime_error(sqlite3_errmsg(database_.get()));
    const auto* data = static_cast<const char*>(sqlite3_column_blob(take_.get(), 0));
    buffer_.assign(data, sqlite3_column_bytes(take_.get(), 0));
    expect(sqlite3_reset(take_.get()));
    return buffer_;
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void expect(int status) {
    if (status != SQLITE_OK) throw std::runtime_error(sqlite3_errmsg(database_.get()));
  }

  void run(const char* sql) { expect(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }

  Statement prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    expect(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
    return {statement, sqlite3_finalize};
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  Statement insert_{nullptr, sqlite3_finalize};
  Statement peek_{nullptr, sqlite3_finalize};
  Statement take_{nullptr, sqlite3_finalize};
  std::string buffer_;
};

Channel open_channel(bool durable) {
  const auto folder = std::make_shared<Directory>();
  const std::string path = folder->path / "queue.db";
  // Make the table before any worker is forked, as changing the journal's mode does not wait for locks.
  const End first(path, durable);
  return channel_of([folder, path, durable] { return std::make_unique<End>(path, durable); });
}

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "sqlite",
           .polls = true,
           .mpmc = true,
           .slow = true,
           .open = [](Wait) { return open_channel(false); },
           .open_durable = [] { return open_channel(true); }}};
});

}  // namespace
}  // namespace bench
