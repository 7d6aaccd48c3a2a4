#include <algorithm>
#include <cstdio>
using U = unsigned long long;
const int H = 5, W = 4, BITS = 22;
struct Entry { U key; bool wins; } table[1 << BITS];
// Side 0 heads for the higher rows. With two results, the window of alpha-beta is always null.
bool wins(unsigned own, unsigned theirs, int side) {
    const unsigned ROW = (1u << W) - 1;
    if (own & ROW << (side ? 1 : H - 2) * W) return true;  // a diagonal step cannot be blocked
    U key = ((U)own << H * W | theirs) << 1 | side;
    Entry& slot = table[key * 0x9e3779b97f4a7c15ull >> (64 - BITS)];
    if (slot.key == key) return slot.wins;
    bool won = false;
    for (int captures = 1; captures >= 0; captures--)
        for (unsigned rest = own; rest && !won; rest &= rest - 1) {
            int from = __builtin_ctz(rest), y = from / W + (side ? -1 : 1), c = from % W;
            for (int x = std::max(c - 1, 0); x <= std::min(c + 1, W - 1) && !won; x++) {
                unsigned to = 1u << (y * W + x);
                if (own & to || bool(theirs & to) != captures || (captures && x == c)) continue;
                won = !wins(theirs & ~to, own ^ 1u << from ^ to, !side);
            }
        }
    slot = {key, won};
    return won;
}
int main() {
    unsigned rows = (1u << 2 * W) - 1;
    puts(wins(rows, rows << (H - 2) * W, 0) ? "win" : "lose");
}
