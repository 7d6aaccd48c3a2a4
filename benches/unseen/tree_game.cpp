#include <cstdio>
#include <unordered_map>
#include <vector>
const int N = 8, MOST = 4;
std::vector<int> tree[N];
int stones[N];
std::unordered_map<long long, bool> memo;
bool wins(int at) {
    if (!stones[at]) return false;
    long long key = at;
    for (int x : stones) key = key * (MOST + 1) + x;
    if (auto it = memo.find(key); it != memo.end()) return it->second;
    bool won = false;
    stones[at]--;
    for (int next : tree[at])
        if ((won = !wins(next))) break;
    stones[at]++;
    return memo[key] = won;
}
int count(int v) {
    int total = 0;
    if (v == N)
        for (int at = 0; at < N; at++) total += wins(at);
    else
        for (stones[v] = 0; stones[v] <= MOST; stones[v]++) total += count(v + 1);
    return total;
}
int main() {
    for (int v = 1; v < N; v++) tree[v].push_back((v - 1) / 2), tree[(v - 1) / 2].push_back(v);
    printf("%d\n", count(0));
}
