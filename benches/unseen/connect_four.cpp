#include <algorithm>
#include <cstdio>
using U = unsigned long long;
const int W = 6, H = 4, BITS = 21;  // a column is H + 1 bits
struct Entry { U key; int low, high; } table[1 << BITS];
bool has_four(U discs) {
    for (int step : {1, H, H + 1, H + 2}) {
        U pairs = discs & discs >> step;
        if (pairs & pairs >> 2 * step) return true;
    }
    return false;
}
U landing(U all, int c) { return (all + (1ull << c * (H + 1))) & ((1ull << H) - 1) << c * (H + 1); }
int search(U own, U all, int played, int alpha, int beta) {
    if (played == W * H) return 0;
    for (int c = 0; c < W; c++)
        if (has_four(own | landing(all, c))) return 1;
    U key = own + all + 1;
    Entry& slot = table[key * 0x9e3779b97f4a7c15ull >> (64 - BITS)];
    int low = -1, high = 1;
    if (slot.key == key) low = slot.low, high = slot.high;
    if (low >= beta || low == high) return low;
    if (high <= alpha) return high;
    alpha = std::max(alpha, low), beta = std::min(beta, high);
    int best = -1;
    for (int i = 0; i < W && best < beta; i++) {  // from the centre outwards
        U cell = landing(all, W / 2 + (i % 2 ? -1 : 1) * ((i + 1) / 2));
        if (cell) best = std::max(best, -search(own ^ all, all | cell, played + 1, -beta, -std::max(alpha, best)));
    }
    if (best > alpha) low = best;
    if (best < beta) high = best;
    slot = {key, low, high};
    return best;
}
int main() {
    const char* names[] = {"lose", "draw", "win"};
    puts(names[search(0, 0, 0, -1, 1) + 1]);
}
