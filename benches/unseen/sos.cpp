#include <algorithm>
#include <cstdio>
#include <vector>
using U = unsigned long long;
const int H = 3, W = 5, BITS = 22, FAR = 100;
struct Entry { U key; signed char low, high; } table[1 << BITS];
// A board has its S in the low half of a word, and its O in the high half. These are the lines that a letter is in.
std::vector<U> lines[64];
int search(U board, int alpha, int beta) {
    unsigned empty = ~(board | board >> 32) & ((1u << H * W) - 1);
    if (!empty) return 0;
    Entry& slot = table[board * 0x9e3779b97f4a7c15ull >> (64 - BITS)];
    int low = slot.key == ~board ? slot.low : -FAR, high = slot.key == ~board ? slot.high : FAR;
    if (low >= beta || low == high) return low;
    if (high <= alpha) return high;
    alpha = std::max(alpha, low), beta = std::min(beta, high);
    int best = -FAR, count = 0;
    U quiet[2 * H * W];
    for (U rest = empty | (U)empty << 32; rest && best < beta; rest &= rest - 1) {
        U next = board | (rest & -rest);
        int made = 0;
        for (U line : lines[__builtin_ctzll(rest)]) made += (next & line) == line;
        if (made) best = std::max(best, made + search(next, std::max(alpha, best) - made, beta - made));
        else quiet[count++] = next;
    }
    for (int i = 0; i < count && best < beta; i++) best = std::max(best, -search(quiet[i], -beta, -std::max(alpha, best)));
    slot = {~board, (signed char)(best > alpha ? best : low), (signed char)(best < beta ? best : high)};
    return best;
}
int main() {
    const int steps[4][2] = {{0, 1}, {1, -1}, {1, 0}, {1, 1}};
    for (int at = 0; at < H * W; at++)
        for (auto [dr, dc] : steps) {
            int y = at / W + 2 * dr, x = at % W + 2 * dc, step = dr * W + dc;
            if (y >= H || x < 0 || x >= W) continue;
            for (int bit : {at, at + step + 32, at + 2 * step})
                lines[bit].push_back(1ull << at | 1ull << (at + step + 32) | 1ull << (at + 2 * step));
        }
    printf("%d\n", search(0, -FAR, FAR));
}
