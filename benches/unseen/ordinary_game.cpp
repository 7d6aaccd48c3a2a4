#include <cstdio>
#include <string>
#include <unordered_map>
std::unordered_map<std::string, int> memo;
int sg(const std::string& s) {
    if (auto it = memo.find(s); it != memo.end()) return it->second;
    unsigned seen = 0;
    for (size_t i = 1; i + 1 < s.size(); i++)
        if (s[i - 1] != s[i + 1]) seen |= 1u << sg(std::string(s).erase(i, 1));
    return memo[s] = __builtin_ctz(~seen);
}
int main() {
    std::string text = "abcadbecfadcebdgacdgb";
    for (int n = 3; n <= 21; n++) printf("%s%d", n == 3 ? "[" : ", ", sg(text.substr(0, n)));
    printf("]\n");
}
