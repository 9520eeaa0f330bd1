// Each call, with good and bad arguments.

#include <array>
#include <thread>

#include "support.hpp"

using namespace std::chrono_literals;
using std::chrono::system_clock;

namespace {

using Calls = WithState;

TEST_F(Calls, SingleIdsAndBatchesRise) {
    const Generator ids{{"worker", "7"}};
    const auto first = ids.next_id();
    const auto batch = ids.next_ids(10000);
    std::array<std::int64_t, 3> buffer{};
    ids.fill(buffer);
    ASSERT_EQ(batch.size(), 10000u);
    EXPECT_TRUE(rises(batch));
    EXPECT_TRUE(rises(std::array{first, batch.front(), batch.back(), buffer[0], buffer[2]}));
    EXPECT_EQ(ids.layout().decode(first).worker, 7);
    EXPECT_TRUE(ids.next_ids(0).empty());
}

TEST_F(Calls, HugeBatchIsRefusedBeforeMemoryIsTouched) {
    const Generator ids{{"worker", "1"}};
    std::int64_t one;
    const auto too_many = is_error("invalid_argument", "a batch has 0 to");
    EXPECT_THAT(failure_of([&] { return ids.next_ids(SIZE_MAX); }), too_many);
    EXPECT_THAT(failure_of([&] { ids.fill({&one, SIZE_MAX - 1}); }), too_many);
}

TEST_F(Calls, TrySaysWhenToComeBack) {
    const Generator ids{
        {"worker", "1"}, {"max_drift", "0"}, {"tick", "200ms"}, {"sequence_bits", "1"}};
    driftflake::Attempt attempt;
    for (int i = 0; i < 1000 && attempt; i++) attempt = ids.try_next_id();
    ASSERT_FALSE(attempt);
    const auto wait = attempt.error();
    EXPECT_GT(wait, 0us);
    EXPECT_LE(wait, 400ms);
    std::this_thread::sleep_for(wait);
    EXPECT_GT(ids.try_next_id().value(), 0);
}

TEST_F(Calls, StatusHasTypedEntries) {
    const auto status = Generator{{"worker", "5"}}.status();
    EXPECT_EQ(std::get<std::int64_t>(status.at("worker")), 5);
    EXPECT_TRUE(std::get<bool>(status.at("ready")));
    EXPECT_THAT(std::get<std::string>(status.at("state_file")), HasSubstr(state_dir));
    EXPECT_TRUE(std::holds_alternative<std::monostate>(status.at("warning")));
}

TEST_F(Calls, LeasesAreReportedUntilThePoolIsFull) {
    const auto open = [&](const std::string &machine) {
        return Generator{{"store", store()},
                         {"namespace", "shop"},
                         {"workers", "40-41"},
                         {"lease", "30s"},
                         {"state_dir", state_dir + machine}};
    };
    const Generator first = open("/first"), second = open("/second");
    const auto number = number_in_status(first, "lease_number");
    EXPECT_EQ(first.layout().decode(first.next_id()).worker, number);
    EXPECT_THAT((std::array{number, number_in_status(second, "lease_number")}),
                testing::UnorderedElementsAre(40, 41));
    EXPECT_EQ(std::get<std::string>(first.status().at("namespace")), "shop");
    EXPECT_GT(number_in_status(first, "lease_left_ms"), 0);
    EXPECT_THAT(failure_of([&] { return open("/third"); }), is_error("pool_full", "shop"));
}

TEST_F(Calls, EntriesAreFoundByName) {
    driftflake_entry *entries;
    ASSERT_EQ(driftflake_status(Generator{{"worker", "5"}}.get(), &entries), DRIFTFLAKE_OK);
    EXPECT_STREQ(driftflake_find_entry(entries, "worker")->text, "5");
    EXPECT_EQ(driftflake_find_entry(entries, "work"), nullptr);
    EXPECT_EQ(driftflake_find_entry(entries, nullptr), nullptr);
    EXPECT_EQ(driftflake_find_entry(nullptr, "worker"), nullptr);
    driftflake_free_entries(entries);
    driftflake_free_entries(nullptr);
}

TEST_F(Calls, RangeCoversASpanOfTime) {
    const Layout layout{{"layout", "twitter"}};
    const driftflake::Time time(1656432460105ms);
    const auto [lowest, highest] = layout.id_range(time, system_clock::time_point(time) + 1ms);
    EXPECT_EQ(lowest, 1541815603606036480 >> 22 << 22);
    EXPECT_EQ(highest, lowest + (2 << 22) - 1);
    EXPECT_THAT(failure_of([&] { return layout.id_range(time, time - 1s); }),
                is_error("invalid_argument", ""));
}

TEST_F(Calls, RangeNeedsTheFieldsAboveTheTime) {
    const Layout seata{{"layout", "seata"}};
    const auto now = system_clock::now();
    EXPECT_THAT(failure_of([&] { return seata.id_range(now, now); }),
                is_error("invalid_argument", "worker"));
    EXPECT_EQ(seata.decode(seata.id_range(now, now, {{"worker", 9}}).highest).worker, 9);
}

TEST_F(Calls, UnknownFieldIsNamed) {
    EXPECT_THAT(failure_of([] { return Layout().field(1, "region"); }),
                is_error("invalid_argument", "region"));
}

TEST_F(Calls, EnvironmentFillsInOptions) {
    setenv("DRIFTFLAKE_WORKER", "12", 1);
    driftflake_generator *ids;
    const int status = driftflake_open(nullptr, &ids);
    unsetenv("DRIFTFLAKE_WORKER");
    ASSERT_EQ(status, DRIFTFLAKE_OK);
    std::int64_t id;
    ASSERT_EQ(driftflake_next_id(ids, &id), DRIFTFLAKE_OK);
    EXPECT_EQ(Layout().decode(id).worker, 12);
    driftflake_close(ids);
}

TEST_F(Calls, PathThatIsNotUtf8IsNeverAltered) {
    const Options options{{"worker", "1"}, {"state_dir", state_dir + "/\xff"}};
    EXPECT_THAT(failure_of([&] { return Generator(options); }),
                is_error("invalid_option", "not valid UTF-8"));
}

TEST_F(Calls, RepeatableGeneratorRepeats) {
    EXPECT_EQ(Generator::repeatable().next_ids(5), Generator::repeatable().next_ids(5));
}

TEST_F(Calls, FailureWritesNoResult) {
    const char *no_value[] = {"worker", "1", "layout", nullptr};
    driftflake_generator *ids = nullptr;
    EXPECT_EQ(driftflake_open(no_value, &ids), DRIFTFLAKE_ERROR_INVALID_OPTION);
    EXPECT_THAT(driftflake_last_error(), HasSubstr("option 2 of the list has no value"));
    EXPECT_EQ(ids, nullptr);
    std::int64_t id = 42;
    EXPECT_EQ(driftflake_parse_id("\xff", &id), DRIFTFLAKE_ERROR_INVALID_ID);
    EXPECT_EQ(id, 42);
}

TEST_F(Calls, TextWithANulIsRefused) {
    const std::string text{'1', '\0', '2'};
    EXPECT_THAT(failure_of([&] { return driftflake::parse_id(text); }),
                is_error("invalid_id", "NUL"));
    EXPECT_THAT(failure_of([&] { return Generator{{"worker", text}}; }),
                is_error("invalid_option", "NUL"));
}

TEST_F(Calls, NullIsRefusedByName) {
    const Generator generator{{"worker", "1"}};
    const Layout layout;
    const auto refused = [](int status, const std::string &name) {
        EXPECT_EQ(status, DRIFTFLAKE_ERROR_INVALID_ARGUMENT) << name;
        EXPECT_THAT(driftflake_last_error(), HasSubstr("`" + name + "` is NULL"));
    };
    std::int64_t id;
    driftflake_decoded parts;
    refused(driftflake_open(nullptr, nullptr), "generator");
    refused(driftflake_open_repeatable(nullptr, nullptr), "generator");
    refused(driftflake_next_id(nullptr, &id), "generator");
    refused(driftflake_next_id(generator.get(), nullptr), "id");
    refused(driftflake_try_next_id(generator.get(), nullptr, nullptr), "id");
    refused(driftflake_fill(generator.get(), nullptr, 1), "buffer");
    refused(driftflake_status(generator.get(), nullptr), "entries");
    driftflake_sequence *sequence;
    refused(driftflake_sequence_open(nullptr, nullptr, &sequence), "name");
    refused(driftflake_sequence_open("orders", nullptr, nullptr), "sequence");
    refused(driftflake_sequence_next_id(nullptr, &id), "sequence");
    refused(driftflake_layout_open(nullptr, nullptr), "layout");
    refused(driftflake_layout_of(generator.get(), nullptr), "layout");
    refused(driftflake_parse_id(nullptr, &id), "text");
    refused(driftflake_decode(nullptr, 1, &parts), "layout");
    refused(driftflake_decode(layout.get(), 1, nullptr), "decoded");
    refused(driftflake_decode_field(layout.get(), 1, nullptr, &id), "name");
    refused(driftflake_describe(layout.get(), 1, nullptr), "entries");
    refused(driftflake_id_range(layout.get(), 0, 0, nullptr, 1, &id, &parts.worker), "above");
    refused(driftflake_id_range(layout.get(), 0, 0, nullptr, 0, &id, nullptr), "highest");
}

TEST_F(Calls, EachThreadHasItsOwnLastError) {
    std::int64_t id;
    ASSERT_NE(driftflake_parse_id("mine", &id), DRIFTFLAKE_OK);
    std::thread([&] {
        EXPECT_STREQ(driftflake_last_error(), "");
        EXPECT_NE(driftflake_parse_id("theirs", &id), DRIFTFLAKE_OK);
    }).join();
    EXPECT_THAT(driftflake_last_error(), HasSubstr("mine"));
}

TEST_F(Calls, StatusesHaveNames) {
    EXPECT_STREQ(driftflake_error_name(DRIFTFLAKE_OK), "ok");
    EXPECT_STREQ(driftflake_error_name(DRIFTFLAKE_ERROR_WORKER_IN_USE), "worker_in_use");
    EXPECT_STREQ(driftflake_error_name(DRIFTFLAKE_ERROR_STORE), "store");
    EXPECT_STREQ(driftflake_error_name(DRIFTFLAKE_ERROR_POOL_FULL), "pool_full");
    EXPECT_STREQ(driftflake_error_name(DRIFTFLAKE_ERROR_NO_SEQUENCE), "no_sequence");
    EXPECT_STREQ(driftflake_error_name(DRIFTFLAKE_ERROR_SEQUENCE_SET_BACK), "sequence_set_back");
    EXPECT_STREQ(driftflake_error_name(DRIFTFLAKE_ERROR_SEQUENCE_ENDED), "sequence_ended");
    EXPECT_STREQ(driftflake_error_name(-1), "unknown");
    EXPECT_TRUE(driftflake_error_is_retryable(DRIFTFLAKE_ERROR_TIMEOUT));
    EXPECT_TRUE(driftflake_error_is_retryable(DRIFTFLAKE_ERROR_STORE));
    EXPECT_FALSE(driftflake_error_is_retryable(DRIFTFLAKE_ERROR_SEQUENCE_SET_BACK));
    EXPECT_FALSE(driftflake_error_is_retryable(DRIFTFLAKE_ERROR_CLOSED));
    EXPECT_STREQ(driftflake_version(), PACKAGE_VERSION);
}

TEST_F(Calls, WarningGoesToTheHandlerOrToStandardError) {
    const auto now = std::chrono::floor<std::chrono::milliseconds>(system_clock::now());
    const Options ends_soon{{"worker", "1"},
                            {"layout", "time:30,worker:10,sequence:12"},
                            {"epoch", std::to_string(now.time_since_epoch().count() - 1000)}};
    static std::vector<std::string> warnings;
    driftflake_set_warning_handler([](const char *message) { warnings.push_back(message); });
    Generator{ends_soon}.close();
    driftflake_set_warning_handler(nullptr);

    testing::internal::CaptureStderr();
    Generator{ends_soon}.close();
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("warning: this layout ends at"));
    EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("this layout ends at")));
}

} // namespace
