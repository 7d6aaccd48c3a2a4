#include <algorithm>
#include <cstdio>
using U = unsigned long long;
const int N = 5, BITS = 22, FAR = 100;
struct Entry { U key; signed char low, high; } table[1 << BITS];
int fish[N * N];
int search(U ice, int own, int other, bool passed, int alpha, int beta) {
    U key = ((ice << 6 | own) << 6 | other) << 1 | passed;
    Entry& slot = table[key * 0x9e3779b97f4a7c15ull >> (64 - BITS)];
    int low = slot.key == key ? slot.low : -FAR, high = slot.key == key ? slot.high : FAR;
    if (low >= beta || low == high) return low;
    if (high <= alpha) return high;
    alpha = std::max(alpha, low), beta = std::min(beta, high);
    const int steps[4][2] = {{-1, 0}, {0, -1}, {0, 1}, {1, 0}};
    int stops[2 * N], count = 0, best = -FAR;
    for (auto [dr, dc] : steps)
        for (int y = own / N + dr, x = own % N + dc; 0 <= y && y < N && 0 <= x && x < N && ice >> (y * N + x) & 1; y += dr, x += dc)
            stops[count++] = y * N + x;
    std::sort(stops, stops + count, [](int a, int b) { return fish[a] > fish[b]; });
    if (count == 0) best = passed ? 0 : -search(ice, other, own, true, -beta, -alpha);
    for (int i = 0; i < count && best < beta; i++) {
        int to = stops[i], gain = fish[to];
        best = std::max(best, gain - search(ice ^ 1ull << to, other, to, false, gain - beta, gain - std::max(alpha, best)));
    }
    slot = {key, (signed char)(best > alpha ? best : low), (signed char)(best < beta ? best : high)};
    return best;
}
int main() {
    for (int r = 0; r < N; r++)
        for (int c = 0; c < N; c++) fish[r * N + c] = 1 + (r * r + 2 * c + r * c) % 3;
    int other = N * N - 2;
    printf("%d\n", search(((1ull << N * N) - 2) ^ 1ull << other, 0, other, false, -FAR, FAR));
}
