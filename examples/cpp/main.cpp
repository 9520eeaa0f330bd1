// Makes IDs on several threads, takes one apart, and finds the IDs of the last minute.

#include <chrono>
#include <future>
#include <print>

#include <driftflake.hpp>

int main() try {
    // A fixed worker number is for one machine.
    const driftflake::Generator ids{{"worker", "1"}};
    auto batch = std::async(std::launch::async, [&] { return ids.next_ids(3); });
    const std::int64_t id = ids.next_id();

    const driftflake::Layout layout = ids.layout();
    const driftflake::Decoded parts = layout.decode(id);
    std::println("{} was made by worker {} at {} UTC", id, parts.worker, parts.time());
    for (const std::int64_t other : batch.get()) std::println("{}", other);

    const auto range = layout.id_range(parts.time() - std::chrono::minutes(1), parts.time());
    std::println("WHERE id BETWEEN {} AND {}", range.lowest, range.highest);
} catch (const driftflake::Error &error) {
    std::println(stderr, "{}: {}", error.code(), error.what());
    return 1;
}
