// driftflake for C++23: classes that own the handles of driftflake.h, and exceptions for its
// errors. SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef DRIFTFLAKE_HPP
#define DRIFTFLAKE_HPP

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "driftflake.h"

namespace driftflake {

/// A failed call. `what()` says what went wrong and what to do.
class Error : public std::runtime_error {
public:
    Error(int status, const std::string &message) : std::runtime_error(message), status_(status) {}

    /// One of the DRIFTFLAKE_ERROR_* numbers.
    int status() const noexcept { return status_; }
    /// The stable name, such as "invalid_option".
    std::string_view code() const noexcept { return driftflake_error_name(status_); }
    /// Whether the same call can succeed later.
    bool is_retryable() const noexcept { return driftflake_error_is_retryable(status_); }

private:
    int status_;
};

/// Names and values, such as {{"worker", "1"}, {"layout", "twitter"}}.
using Options = std::map<std::string, std::string>;
/// One value of a status or a description. `std::monostate` means there is nothing to report.
using Value = std::variant<std::monostate, bool, std::int64_t, std::string>;
using Entries = std::map<std::string, Value>;
using Time = std::chrono::sys_time<std::chrono::milliseconds>;
/// An ID, or how long until there is one.
using Attempt = std::expected<std::int64_t, std::chrono::microseconds>;

/// The parts that every ID has.
struct Decoded : driftflake_decoded {
    Time time() const noexcept { return Time(std::chrono::milliseconds(timestamp_ms)); }
};

using Uuid = driftflake_uuid;
using ObjectId = driftflake_object_id;

/// IDs from `lowest` to `highest`, both included.
struct IdRange {
    std::int64_t lowest;
    std::int64_t highest;
};

namespace detail {

[[noreturn]] inline void fail(int status) { throw Error(status, driftflake_last_error()); }

inline void check(int status) {
    if (status != DRIFTFLAKE_OK) fail(status);
}

/// Calls a C function whose last argument receives its result.
template <typename Result, typename Function, typename... Arguments>
Result call(Function function, Arguments... arguments) {
    Result result;
    check(function(arguments..., &result));
    return result;
}

struct Release {
    void operator()(driftflake_generator *handle) const noexcept { driftflake_close(handle); }
    void operator()(driftflake_sequence *handle) const noexcept {
        driftflake_sequence_close(handle);
    }
    void operator()(driftflake_layout *handle) const noexcept { driftflake_layout_close(handle); }
    void operator()(driftflake_mask *handle) const noexcept { driftflake_mask_close(handle); }
    void operator()(driftflake_backfill *handle) const noexcept {
        driftflake_backfill_close(handle);
    }
    void operator()(driftflake_entry *entries) const noexcept { driftflake_free_entries(entries); }
};

template <typename T> using Owned = std::unique_ptr<T, Release>;

/// C would read such a string only up to the NUL, and so take it for another.
inline const char *c_string(const std::string &text, int status) {
    if (text.contains('\0')) throw Error(status, "the text has a NUL character");
    return text.c_str();
}

template <typename Handle, typename Open, typename... Before>
Owned<Handle> open(Open function, const Options &options, Before... before) {
    std::vector<const char *> list;
    for (const auto &[name, value] : options) {
        list.push_back(c_string(name, DRIFTFLAKE_ERROR_INVALID_OPTION));
        list.push_back(c_string(value, DRIFTFLAKE_ERROR_INVALID_OPTION));
    }
    list.push_back(nullptr);
    return Owned<Handle>(call<Handle *>(function, before..., list.data()));
}

inline Entries take_entries(driftflake_entry *list) {
    const Owned<driftflake_entry> owned(list);
    Entries entries;
    for (const driftflake_entry *entry = list; entry->name != nullptr; ++entry) {
        Value &value = entries[entry->name];
        if (entry->type == DRIFTFLAKE_TYPE_BOOLEAN) {
            value = entry->integer != 0;
        } else if (entry->type == DRIFTFLAKE_TYPE_INTEGER) {
            value = entry->integer;
        } else if (entry->type != DRIFTFLAKE_TYPE_ABSENT) {
            value = std::string(entry->text);
        }
    }
    return entries;
}

/// Calls a C function whose last arguments receive text.
template <typename Function, typename... Arguments>
std::string text(Function function, Arguments... arguments) {
    char buffer[DRIFTFLAKE_UUID_TEXT_SIZE];
    check(function(arguments..., buffer, sizeof buffer));
    return buffer;
}

/// Calls a C function whose last arguments receive a batch.
template <typename Id, typename Function, typename... Arguments>
std::vector<Id> batch(std::size_t count, Function function, Arguments... arguments) {
    check(driftflake_check_batch(count));
    std::vector<Id> ids(count);
    check(function(arguments..., ids.data(), count));
    return ids;
}

template <typename Id, typename Function, typename... Arguments>
Id one(Function function, Arguments... arguments) {
    Id id;
    check(function(arguments..., &id, 1));
    return id;
}

/// The C functions for each kind of handle.
template <typename Handle> struct Functions;

template <> struct Functions<driftflake_generator> {
    static constexpr auto next_id = driftflake_next_id;
    static constexpr auto try_next_id = driftflake_try_next_id;
    static constexpr auto fill = driftflake_fill;
    static constexpr auto status = driftflake_status;
};

template <> struct Functions<driftflake_sequence> {
    static constexpr auto next_id = driftflake_sequence_next_id;
    static constexpr auto try_next_id = driftflake_sequence_try_next_id;
    static constexpr auto fill = driftflake_sequence_fill;
    static constexpr auto status = driftflake_sequence_status;
};

/// The members that Generator and Sequence share.
template <typename Handle> class Ids {
    using C = Functions<Handle>;

public:
    /// An ID greater than all that its counter gave before.
    [[nodiscard]] std::int64_t next_id() const { return call<std::int64_t>(C::next_id, get()); }

    /// An ID, or when to come back. Only a strict sequence waits, for one visit to its store.
    [[nodiscard]] Attempt try_next_id() const {
        std::int64_t id, retry_after_us;
        const int status = C::try_next_id(get(), &id, &retry_after_us);
        if (status == DRIFTFLAKE_ERROR_TIMEOUT) return Attempt(std::unexpect, retry_after_us);
        check(status);
        return id;
    }

    /// `count` IDs in rising order.
    [[nodiscard]] std::vector<std::int64_t> next_ids(std::size_t count) const {
        return batch<std::int64_t>(count, C::fill, get());
    }

    void fill(std::span<std::int64_t> buffer) const {
        check(C::fill(get(), buffer.data(), buffer.size()));
    }

    /// Its health: "ready", "waits" and more, which driftflake.h lists.
    [[nodiscard]] Entries status() const {
        return take_entries(call<driftflake_entry *>(C::status, get()));
    }

    /// Makes later calls throw. It is safe while other threads are calling, and a second time.
    void close() noexcept { Release()(get()); }

    /// The C handle, which this object still owns.
    Handle *get() const noexcept { return handle_.get(); }

protected:
    explicit Ids(Owned<Handle> handle) : handle_(std::move(handle)) {}

private:
    Owned<Handle> handle_;
};

} // namespace detail

/// Reads an ID in a form: "decimal", "base32", "base62" or "hex". It refuses text that has lost
/// digits.
[[nodiscard]] inline std::int64_t parse_id(const std::string &text, const char *form = "decimal") {
    const char *digits = detail::c_string(text, DRIFTFLAKE_ERROR_INVALID_ID);
    return detail::call<std::int64_t>(driftflake_parse_id_in, digits, form);
}

[[nodiscard]] inline std::string format_id(std::int64_t id, const char *form) {
    return detail::text(driftflake_format_id, id, form);
}

/// A time-ordered UUID, greater than all that this process made before.
[[nodiscard]] inline Uuid uuid7() { return detail::one<Uuid>(driftflake_make_uuids, 7); }
[[nodiscard]] inline Uuid uuid4() { return detail::one<Uuid>(driftflake_make_uuids, 4); }
[[nodiscard]] inline Uuid uuid1() { return detail::one<Uuid>(driftflake_make_uuids, 1); }

/// `space` is "dns", "url", "oid", "x500", or the text of a UUID.
[[nodiscard]] inline Uuid uuid5(const std::string &space, std::string_view name) {
    const char *text = detail::c_string(space, DRIFTFLAKE_ERROR_INVALID_ARGUMENT);
    return detail::call<Uuid>(driftflake_uuid_of_name, text, name.data(), name.size());
}

[[nodiscard]] inline std::vector<Uuid> uuids(std::size_t count, int version = 7) {
    return detail::batch<Uuid>(count, driftflake_make_uuids, version);
}

[[nodiscard]] inline Uuid parse_uuid(const std::string &text) {
    return detail::call<Uuid>(driftflake_parse_uuid,
                              detail::c_string(text, DRIFTFLAKE_ERROR_INVALID_ID));
}

[[nodiscard]] inline std::string to_string(const Uuid &uuid) {
    return detail::text(driftflake_format_uuid, &uuid);
}

[[nodiscard]] inline Time time_of(const Uuid &uuid) {
    return Time(std::chrono::milliseconds(detail::call<std::int64_t>(driftflake_uuid_time, &uuid)));
}

[[nodiscard]] inline ObjectId object_id() {
    return detail::one<ObjectId>(driftflake_make_object_ids);
}

[[nodiscard]] inline std::vector<ObjectId> object_ids(std::size_t count) {
    return detail::batch<ObjectId>(count, driftflake_make_object_ids);
}

[[nodiscard]] inline ObjectId parse_object_id(const std::string &text) {
    return detail::call<ObjectId>(driftflake_parse_object_id,
                                  detail::c_string(text, DRIFTFLAKE_ERROR_INVALID_ID));
}

[[nodiscard]] inline std::string to_string(const ObjectId &id) {
    return detail::text(driftflake_format_object_id, &id);
}

[[nodiscard]] inline Time time_of(const ObjectId &id) {
    return Time(
        std::chrono::milliseconds(detail::call<std::int64_t>(driftflake_object_id_time, &id)));
}

/// Maps each ID to another number and back, so that public IDs show neither time nor volume.
class Mask {
public:
    /// The key is 64 hex digits.
    explicit Mask(const std::string &key)
        : handle_(detail::call<driftflake_mask *>(
              driftflake_mask_open, detail::c_string(key, DRIFTFLAKE_ERROR_INVALID_ARGUMENT))) {}

    [[nodiscard]] std::int64_t mask(std::int64_t id) const {
        return detail::call<std::int64_t>(driftflake_mask_id, handle_.get(), id);
    }

    [[nodiscard]] std::int64_t unmask(std::int64_t masked) const {
        return detail::call<std::int64_t>(driftflake_unmask_id, handle_.get(), masked);
    }

private:
    detail::Owned<driftflake_mask> handle_;
};

/// Gives IDs that decode to times in the past, and sets its worker number aside for good.
class Backfill {
public:
    explicit Backfill(const Options &options)
        : handle_(detail::open<driftflake_backfill>(driftflake_backfill_open, options)) {}
    Backfill(std::initializer_list<Options::value_type> options) : Backfill(Options(options)) {}

    /// An ID for each time, in the same order. Each call syncs a file, so pass many at once.
    [[nodiscard]] std::vector<std::int64_t> ids_at(const std::vector<Time> &times) const {
        std::vector<std::int64_t> ids;
        ids.reserve(times.size());
        for (const Time time : times) ids.push_back(time.time_since_epoch().count());
        detail::check(driftflake_backfill_ids(handle_.get(), ids.data(), ids.data(), ids.size()));
        return ids;
    }

private:
    detail::Owned<driftflake_backfill> handle_;
};

/// Decodes IDs. It needs no worker and touches no file.
class Layout {
public:
    explicit Layout(const Options &options = {})
        : handle_(detail::open<driftflake_layout>(driftflake_layout_open, options)) {}
    Layout(std::initializer_list<Options::value_type> options) : Layout(Options(options)) {}

    [[nodiscard]] Decoded decode(std::int64_t id) const {
        return detail::call<Decoded>(driftflake_decode, get(), id);
    }

    /// One field that is neither time nor sequence, such as "datacenter".
    [[nodiscard]] std::int64_t field(std::int64_t id, const std::string &name) const {
        const char *field = detail::c_string(name, DRIFTFLAKE_ERROR_INVALID_ARGUMENT);
        return detail::call<std::int64_t>(driftflake_decode_field, get(), id, field);
    }

    /// "id", "timestamp_ms", "time", "sequence", and each other field under its own name.
    [[nodiscard]] Entries describe(std::int64_t id) const {
        return detail::take_entries(
            detail::call<driftflake_entry *>(driftflake_describe, get(), id));
    }

    /// The IDs of a span of time, for a range query. `above` gives the fields that lie above the
    /// time, such as {{"worker", 7}} on Seata's layout.
    template <typename From, typename To>
    [[nodiscard]] IdRange id_range(std::chrono::sys_time<From> from, std::chrono::sys_time<To> to,
                                   const std::vector<driftflake_field> &above = {}) const {
        const auto unix_ms = [](auto time) {
            return std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
        };
        IdRange range;
        detail::check(driftflake_id_range(get(), unix_ms(from), unix_ms(to), above.data(),
                                          above.size(), &range.lowest, &range.highest));
        return range;
    }

    /// The C handle, which this object still owns.
    driftflake_layout *get() const noexcept { return handle_.get(); }

private:
    friend class Generator;
    explicit Layout(detail::Owned<driftflake_layout> handle) : handle_(std::move(handle)) {}

    detail::Owned<driftflake_layout> handle_;
};

/// Makes IDs for one worker number. Threads and forked children can share it. It can be moved, and
/// closes when it is destroyed.
class Generator : public detail::Ids<driftflake_generator> {
public:
    /// DRIFTFLAKE_<OPTION> in the environment fills in what `options` leaves out.
    explicit Generator(const Options &options = {})
        : Ids(detail::open<driftflake_generator>(driftflake_open, options)) {}
    Generator(std::initializer_list<Options::value_type> options) : Generator(Options(options)) {}

    /// A generator FOR TESTS ONLY, which gives the same IDs on every run.
    [[nodiscard]] static Generator repeatable(const Options &options = {}) {
        return Generator(detail::open<driftflake_generator>(driftflake_open_repeatable, options));
    }

    [[nodiscard]] Layout layout() const {
        return Layout(detail::Owned<driftflake_layout>(
            detail::call<driftflake_layout *>(driftflake_layout_of, get())));
    }

private:
    explicit Generator(detail::Owned<driftflake_generator> handle) : Ids(std::move(handle)) {}
};

/// Counts 1, 2, 3 under a name in a store. Threads and forked children can share it. It can be
/// moved, and closes when it is destroyed.
class Sequence : public detail::Ids<driftflake_sequence> {
public:
    /// Waits for the store. Options are such as {{"store", "sqlite:ids.db"}, {"create", "true"}}.
    explicit Sequence(const std::string &name, const Options &options = {})
        : Ids(detail::open<driftflake_sequence>(
              driftflake_sequence_open, options,
              detail::c_string(name, DRIFTFLAKE_ERROR_INVALID_ARGUMENT))) {}
};

} // namespace driftflake

#endif // DRIFTFLAKE_HPP
