#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <unordered_map>
using List = std::array<int, 6>;
std::unordered_map<long long, int> memo;
int sg(const List& a) {
    long long key = 0;
    for (int x : a) key = key << 8 | x;
    if (auto it = memo.find(key); it != memo.end()) return it->second;
    unsigned seen = 0;
    for (size_t i = 0; i < a.size(); i++) {
        if (a[i] == 1) continue;
        List b = a;
        b[i]--;
        int g = 0;
        for (int x : b) g = std::gcd(g, x);
        for (int& x : b) x /= g;
        std::sort(b.begin(), b.end());
        seen |= 1u << sg(b);
    }
    return memo[key] = __builtin_ctz(~seen);
}
int main() {
    for (int last = 32; last <= 36; last++) printf("%s%d", last == 32 ? "[" : ", ", sg({5, 11, 17, 23, 29, last}));
    printf("]\n");
}
