#include <algorithm>
#include <cstdio>
using U = unsigned long long;
const int H = 4, W = 5, BITS = 21;
struct Entry { U key; int low, high; } table[1 << BITS];
unsigned cell(int r, int c) { return 0 <= r && r < H && 0 <= c && c < W ? 1u << (r * W + c) : 0; }
unsigned trapped(unsigned own, unsigned theirs, int r, int c) {
    unsigned found = 0;
    for (int dr = -1; dr <= 1; dr++)
        for (int dc = -1; dc <= 1; dc++) {
            unsigned run = 0;
            int y = r + dr, x = c + dc;
            for (; theirs & cell(y, x); y += dr, x += dc) run |= cell(y, x);
            if (own & cell(y, x)) found |= run;
        }
    return found;
}
int search(unsigned own, unsigned theirs, bool passed, int alpha, int beta) {
    U key = (U)own << 32 | theirs;
    Entry& slot = table[key * 0x9e3779b97f4a7c15ull >> (64 - BITS)];
    int low = -99, high = 99;
    if (slot.key == key) low = slot.low, high = slot.high;
    if (low >= beta || low == high) return low;
    if (high <= alpha) return high;
    alpha = std::max(alpha, low), beta = std::min(beta, high);
    int best = -99;
    for (int i = 0; i < H * W && best < beta; i++) {
        if ((own | theirs) >> i & 1) continue;
        if (unsigned turned = trapped(own, theirs, i / W, i % W))
            best = std::max(best, -search(theirs ^ turned, own | turned | 1u << i, false, -beta, -std::max(alpha, best)));
    }
    if (best == -99) {
        if (passed) return __builtin_popcount(own) - __builtin_popcount(theirs);
        best = -search(theirs, own, true, -beta, -alpha);
    }
    if (best > alpha) low = best;
    if (best < beta) high = best;
    slot = {key, low, high};
    return best;
}
int main() {
    for (int c = 0; c < W - 1; c++)
        printf("%s%d", c ? ", " : "[", search(cell(1, c + 1) | cell(2, c), cell(1, c) | cell(2, c + 1), false, -99, 99));
    printf("]\n");
}
