// Sequences, on SQLite.

#include <array>
#include <numeric>
#include <thread>

#include "support.hpp"

using testing::ElementsAre;

namespace {

using Sequences = WithState;

TEST_F(Sequences, IdsAreDenseAcrossSegments) {
    const Sequence ids = orders({{"step", "10"}, {"max_step", "10"}});
    for (std::int64_t id = 1; id <= 35; id++) ASSERT_EQ(ids.next_id(), id);
    EXPECT_EQ(std::get<std::string>(ids.status().at("name")), "orders");
    EXPECT_GE(number_in_status(ids, "fetches"), 4);
}

TEST_F(Sequences, BatchesAreDense) {
    const Sequence ids = orders({{"start", "500"}});
    std::array<std::int64_t, 3> buffer{};
    ids.fill(buffer);
    EXPECT_THAT(buffer, ElementsAre(500, 501, 502));
    // Some of these are in hand, and the rest must be fetched.
    std::vector<std::int64_t> expected(5000);
    std::iota(expected.begin(), expected.end(), 503);
    EXPECT_EQ(ids.next_ids(5000), expected);
    EXPECT_TRUE(ids.next_ids(0).empty());
}

TEST_F(Sequences, TryStartsAFetch) {
    const Sequence ids = orders();
    driftflake::Attempt attempt = ids.try_next_id();
    while (!attempt) {
        std::this_thread::sleep_for(attempt.error());
        attempt = ids.try_next_id();
    }
    EXPECT_EQ(attempt.value(), 1);
    EXPECT_EQ(number_in_status(ids, "waits"), 0);
}

TEST_F(Sequences, StrictClientsTakeTurns) {
    const Sequence first = orders({{"strict", "true"}}), second = orders({{"strict", "true"}});
    EXPECT_EQ(first.next_id(), 1);
    EXPECT_THAT(second.next_ids(2), ElementsAre(2, 3));
    EXPECT_EQ(first.try_next_id().value(), 4);
    EXPECT_EQ(second.next_id(), 5);
}

TEST_F(Sequences, MissingOneIsAnError) {
    const Sequence other = orders();
    const Options options{{"store", store()}};
    EXPECT_THAT(failure_of([&] { return Sequence("invoices", options); }),
                is_error("no_sequence", "invoices"));
}

TEST_F(Sequences, NameIsNeverAltered) {
    const Options options{{"store", store()}, {"create", "true"}};
    EXPECT_THAT(failure_of([&] { return Sequence("orders\xff", options); }),
                is_error("invalid_argument", "not valid UTF-8"));
    EXPECT_THAT(failure_of([&] { return Sequence(std::string("a\0b", 3), options); }),
                is_error("invalid_argument", "NUL"));
}

TEST_F(Sequences, EndIsAnError) {
    const Sequence ids = orders({{"start", std::to_string(INT64_MAX - 5)}});
    EXPECT_THAT(failure_of([&] { return ids.next_ids(10); }), is_error("sequence_ended", "orders"));
}

TEST_F(Sequences, CloseSkipsWhatIsInHand) {
    Sequence ids = orders({{"step", "100"}});
    EXPECT_EQ(ids.next_id(), 1);
    ids.close();
    ids.close();
    driftflake_sequence_close(nullptr);
    const auto is_closed = is_error("closed", "the sequence is closed");
    EXPECT_THAT(failure_of([&] { return ids.next_id(); }), is_closed);
    EXPECT_THAT(failure_of([&] { return ids.try_next_id(); }), is_closed);
    EXPECT_THAT(failure_of([&] { return ids.next_ids(2); }), is_closed);
    EXPECT_THAT(failure_of([&] { return ids.status(); }), is_closed);
    EXPECT_EQ(orders().next_id(), 101);
}

} // namespace
