// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// inlined ROUNDS [PERCENT]: ordinary C++, a fifth of whose time is in planted(), to which PERCENT adds.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace work {
volatile unsigned long sink;

static inline __attribute__((always_inline)) unsigned long mix(unsigned long x)
{
	return (x ^ x >> 7) * 6364136223846793005UL + 1;
}

template <int Steps> __attribute__((noinline)) void churn(int percent)
{
	for (int i = 0; i < Steps / 100 * percent; i++)
		sink = mix(sink);
}

__attribute__((noinline)) void planted(int percent)
{
	for (int i = 0; i < 1000 * percent; i++)
		sink = sink * sink * sink + i;
}

__attribute__((noinline)) void sort_numbers()
{
	std::vector<unsigned long> numbers(4000);

	for (auto &number : numbers)
		sink = number = mix(sink);
	std::sort(numbers.begin(), numbers.end());
}

__attribute__((noinline)) void count_words()
{
	std::map<std::string, int> counts;

	for (int i = 0; i < 1500; i++) {
		sink = mix(sink);
		counts[std::to_string(sink % 500)]++;
	}
}
} // namespace work

int main(int argc, char **argv)
{
	for (int rounds = atoi(argv[1]); rounds--;) {
		work::planted(100 + (argc > 2 ? atoi(argv[2]) : 0));
		work::sort_numbers();
		work::count_words();
		work::churn<100000>(100);
		work::churn<60000>(100);
	}
}
