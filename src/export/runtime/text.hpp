//: chars
vector<Str> chars(const Str& s) {
  vector<Str> found;
  for (char32_t c : s) found.emplace_back(1, c);
  return found;
}

//: ord
ll ord(const Str& c) {
  if (c.size() != 1) stop("ord needs one character");
  return c[0];
}

//: chr
Str chr(ll code) {
  if (code < 0 || code > 0x10ffff || code >> 11 == 0x1b) stop("no character has this code point");
  return Str(1, char32_t(code));
}

//: has_part
bool has_part(const Str& s, const Str& part) { return s.find(part) != Str::npos; }

//: index_of_part
ll index_of_part(const Str& s, const Str& part) {
  if (!has_part(s, part)) stop("a part is not in the string");
  return s.find(part);
}

//: count_of_part
ll count_of_part(const Str& s, const Str& part) {
  ll found = 0;
  for (size_t at = 0; (at = s.find(part, at)) != Str::npos; at += max<size_t>(part.size(), 1)) found++;
  return found;
}

//: starts_with
bool starts_with(const Str& s, const Str& t) { return s.compare(0, t.size(), t) == 0; }

//: ends_with
bool ends_with(const Str& s, const Str& t) { return t.size() <= s.size() && equal(t.rbegin(), t.rend(), s.rbegin()); }

//: with_case
Str with_case(Str s, char32_t from, char32_t to) {
  for (char32_t& c : s) {
    if (c > 127) stop("the exported program changes the case of ASCII text only");
    if (from <= c && c < from + 26) c += to - from;
  }
  return s;
}

//: lower
Str lower(const Str& s) { return with_case(s, 'A', 'a'); }

//: upper
Str upper(const Str& s) { return with_case(s, 'a', 'A'); }

//: replaced_char
Str replaced_char(const Str& s, ll i, const Str& c) { return sliced(s, 0, i) + c + sliced(s, i + 1); }

//: inserted_char
Str inserted_char(const Str& s, ll i, const Str& c) { return sliced(s, 0, i) + c + sliced(s, i); }

//: split
vector<Str> split(const Str& s, const Str& separator) {
  if (separator.empty()) stop("the separator is empty");
  vector<Str> pieces;
  size_t from = 0;
  for (size_t to; (to = s.find(separator, from)) != Str::npos; from = to + separator.size()) {
    pieces.push_back(s.substr(from, to - from));
  }
  pieces.push_back(s.substr(from));
  return pieces;
}

//: is_blank
bool is_blank(char32_t c) {
  return (9 <= c && c <= 13) || (0x2000 <= c && c <= 0x200a) ||
         U" \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"s.find(c) != Str::npos;
}

//: parse_int
template <class Word> ll parse_int(const Word& word) {
  size_t start = word[0] == '-' || word[0] == '+';
  ull size = 0, limit = (1ULL << 63) - (word[0] != '-');
  if (start == word.size()) stop("expected a whole number");
  for (size_t i = start; i < word.size(); i++) {
    if (word[i] < '0' || word[i] > '9') stop("expected a whole number");
    if (size > limit / 10 || (size = 10 * size + (word[i] - '0')) > limit) stop("a number does not fit in 64 bits");
  }
  return word[0] == '-' ? -size : size;
}

//: to_int
ll to_int(const Str& s) {
  auto first = find_if_not(s.begin(), s.end(), is_blank), last = s.end();
  while (last != first && is_blank(last[-1])) --last;
  return parse_int(Str(first, last));
}

//: from_utf8
Str from_utf8(const string& bytes) {
  Str s;
  for (unsigned char byte : bytes) {
    if (byte >> 6 == 2 && !s.empty()) {
      s.back() = s.back() << 6 | (byte & 63);
    } else {
      s += byte & (byte < 0xc0 ? 0x7f : byte < 0xe0 ? 0x1f : byte < 0xf0 ? 0x0f : 0x07);
    }
  }
  return s;
}

//: Text
// What is being printed, in UTF-8.
struct Text : string {
  int depth = 0;  // inside brackets, a string has quotes
};
void show(Text& text, const char* ascii) { text += ascii; }

//: show_int
void show(Text& text, ll number) { text += to_string(number); }
void show(Text& text, int number) { text += to_string(number); }

//: show_bool
void show(Text& text, bool truth) { text += truth ? "true" : "false"; }

//: show_outcome
void show(Text& text, Outcome result) { text += result == Outcome::Win ? "win" : result == Outcome::Lose ? "lose" : "draw"; }

//: show_side
void show(Text& text, Side side) { text += side == Side::Left ? "left" : "right"; }

//: show_str
void show(Text& text, const Str& s) {
  if (text.depth > 0) text += '"'; //? show_inside
  for (char32_t c : s) {
    //? show_inside
    if (text.depth > 0 && (c == '"' || c == '\\' || c < 32 || (127 <= c && c < 160))) {
      char code[16];
      snprintf(code, sizeof code, "u{%x}", unsigned(c));
      text += '\\';
      text += c == '"' ? "\"" : c == '\\' ? "\\" : c == '\n' ? "n" : c == '\r' ? "r" : c == '\t' ? "t" : code;
      continue;
    }
    //.
    int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    text += char(more == 0 ? c : 0xff80 >> more | c >> 6 * more);
    while (more-- > 0) text += char(0x80 | (c >> 6 * more & 63));
  }
  if (text.depth > 0) text += '"'; //? show_inside
}

//: show_inside
template <class T> void show_inside(Text& text, const char* before, const T& item) {
  text += before;
  text.depth++;
  show(text, item);
  text.depth--;
}

//: show_list
template <class T> void show(Text& text, const vector<T>& xs) {
  for (size_t i = 0; i < xs.size(); i++) show_inside<T>(text, i == 0 ? "[" : ", ", xs[i]);
  text += xs.empty() ? "[]" : "]";
}

//: show_map
template <class K, class V> void show(Text& text, const map<K, V>& entries) {
  const char* before = "[";
  for (const auto& [key, value] : entries) show_inside(text, exchange(before, ", "), key), show_inside(text, ": ", value);
  text += entries.empty() ? "[:]" : "]";
}

//: show_tuple
template <class Tuple, size_t size = tuple_size<Tuple>::value> void show(Text& text, const Tuple& fields) {
  [[maybe_unused]] const char* before = "(";
  apply([&](const auto&... field) { (show_inside(text, exchange(before, ", "), field), ...); }, fields);
  text += size == 0 ? "()" : ")";
}

//: to_str
template <class... Pieces> Str to_str(const Pieces&... pieces) {
  Text text;
  (show(text, pieces), ...);
  return from_utf8(text);
}

//: formatted
// The specifier is Python's [[fill]alignment][+][0][width][base].
template <class T> Str formatted(const T& x, Str specifier) {
  auto take = [&](const Str& choices) {
    char32_t c = specifier[0];
    return choices.find(c) == Str::npos ? U'\0' : (specifier.erase(0, 1), c);
  };
  Str fill = specifier.find_first_of(U"<>^=", 1) == 1 ? specifier.substr(0, 1) : U"", sign, body = to_str(x);
  specifier.erase(0, fill.size());
  char32_t alignment = take(U"<>^="), plus = take(U"+"), zero = take(U"0");
  ll width = 0;
  while (char32_t digit = take(U"0123456789")) width = 10 * width + (digit - '0');
  char32_t base = take(U"bodxX");
  constexpr bool is_int = is_same_v<T, ll> || is_same_v<T, int>;
  if (!specifier.empty() || (!is_int && (base || plus || alignment == '='))) stop("a format does not suit its value");
  if constexpr (is_int) {
    ull rest = x < 0 ? -ull(x) : x, radix = base == 'b' ? 2 : base == 'o' ? 8 : base == 'x' || base == 'X' ? 16 : 10;
    for (body.clear(); body.empty() || rest > 0; rest /= radix) {
      body = char32_t((base == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[rest % radix]) + body;
    }
    sign = x < 0 ? U"-" : plus ? U"+" : U"";
  }
  if (!alignment) alignment = !is_int ? '<' : zero ? '=' : '>';
  ll room = max(width - len(sign) - len(body), 0LL);
  ll before = alignment == '>' ? room : alignment == '^' ? room / 2 : 0, between = alignment == '=' ? room : 0;
  char32_t pad = !fill.empty() ? fill[0] : zero ? '0' : ' ';
  return Str(before, pad) + sign + Str(between, pad) + body + Str(room - before - between, pad);
}

//: join
template <class T> Str join(const vector<T>& xs, const Str& separator) { //: show_str
  Text text;
  for (size_t i = 0; i < xs.size(); i++) {
    if (i > 0) show(text, separator);
    show(text, xs[i]);
  }
  return from_utf8(text);
}

//: as_line
template <class... Items> Text as_line(const Items&... items) {
  Text text;
  ((show(text, items), text += ' '), ...);
  if (!text.empty()) text.pop_back();
  return text;
}

//: print
template <class... Items> void print(const Items&... items) { cout << as_line(items...) << '\n'; }

//: eprint
template <class... Items> void eprint(const Items&... items) { cerr << as_line(items...) << '\n'; }

//: fail
template <class Message> [[noreturn]] void fail(const Message& message) { stop(as_line(message)); }

//: peek
// Flushes the output before a read that may wait, since an interactor may be waiting too.
int peek() {
  if (cin.rdbuf()->in_avail() <= 0) cout.flush();
  return cin.rdbuf()->sgetc();
}

//: at_end
bool at_end() {
  int c;
  while ((c = peek()) != EOF && c <= ' ') cin.rdbuf()->sbumpc();
  return c == EOF;
}

//: read_token
const string& read_token() {
  static string token;
  if (at_end()) stop("the input has ended");
  for (token.clear(); peek() > ' ';) token += char(cin.rdbuf()->sbumpc());
  return token;
}

//: read_int
ll read_int() { return parse_int(read_token()); }

//: read_ints
vector<ll> read_ints(ll n) {
  if (n < 0) stop("a count is negative");
  vector<ll> xs;
  while (n-- > 0) xs.push_back(read_int());
  return xs;
}

//: read_word
Str read_word() {
  Str word = from_utf8(read_token());
  for (char32_t c : word) {
    if (c > 127 && (is_blank(c) || c == 0x200b || c == 0xfeff)) stop("the input has a blank that is not ASCII");
  }
  return word;
}
