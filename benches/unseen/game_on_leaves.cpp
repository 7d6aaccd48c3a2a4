#include <cstdio>
#include <unordered_map>
using Set = unsigned long long;
const int N = 31;
Set beside[N];
int special;
std::unordered_map<Set, bool> memo;
bool is_leaf(int v, Set alive) { return __builtin_popcountll(beside[v] & alive) <= 1; }
bool wins(Set alive) {
    if (is_leaf(special, alive)) return true;
    if (auto it = memo.find(alive); it != memo.end()) return it->second;
    for (int v = 0; v < N; v++)
        if (alive >> v & 1 && is_leaf(v, alive) && !wins(alive ^ 1ull << v)) return memo[alive] = true;
    return memo[alive] = false;
}
int main() {
    for (int v = 1; v < N; v++) beside[v] |= 1ull << (v - 1) / 3, beside[(v - 1) / 3] |= 1ull << v;
    const char* gap = "";
    printf("[");
    for (special = 0; special < N; special++) {
        memo.clear();
        if (wins((1ull << N) - 1)) printf("%s%d", gap, special), gap = ", ";
    }
    printf("]\n");
}
