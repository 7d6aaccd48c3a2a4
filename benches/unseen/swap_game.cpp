#include <array>
#include <cstdio>
#include <unordered_map>
const int N = 6, MOST = 10;
using List = std::array<int, N>;
std::unordered_map<long long, bool> memo;
bool wins(const List& a) {
    if (!a[0]) return false;
    long long key = 0;
    for (int x : a) key = key * (MOST + 1) + x;
    if (auto it = memo.find(key); it != memo.end()) return it->second;
    for (int i = 1; i < N; i++) {
        List b = a;
        b[0] = a[i], b[i] = a[0] - 1;
        if (!wins(b)) return memo[key] = true;
    }
    return memo[key] = false;
}
List start;
int count(int i) {
    if (i == N) return wins(start);
    int total = 0;
    for (start[i] = 1; start[i] <= MOST; start[i]++) total += count(i + 1);
    return total;
}
int main() { printf("%d\n", count(0)); }
