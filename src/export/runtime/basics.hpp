//: ull
using ull = unsigned long long;

//: Str
using Str = u32string;  // one item for each character

//: Item
template <class List> using Item = typename List::value_type;

//: Outcome
enum class Outcome { Lose, Draw, Win };

//: Side
enum class Side { Left, Right };

//: other
Side other(Side side) { return side == Side::Left ? Side::Right : Side::Left; }

//: stop
[[noreturn]] void stop(const string& message, int status = 2) {
  cout.flush();
  cerr << "error: " << message << '\n';
  exit(status);
}

//: quit
[[noreturn]] void quit(ll status) {
  if (status < 0 || status > 255) stop("an exit status is from 0 to 255");
  cout.flush();
  exit(int(status));
}

//: len
template <class List> ll len(const List& xs) { return xs.size(); }

//: deepen_stack
#if __has_include(<sys/resource.h>)
#include <sys/resource.h>
void deepen_stack() {
  rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= rlim_t(1) << 30) return;
  limit.rlim_cur = min(limit.rlim_max, rlim_t(1) << 30);
  setrlimit(RLIMIT_STACK, &limit);
}
#else
void deepen_stack() {}
#endif

//: overflow
ll overflow() { stop("overflow: a result does not fit in 64 bits"); }

//: floor_div
// Rounds down, where C++ rounds towards zero.
ll floor_div(ll a, ll b) {
  if (b == 0) stop("division by zero");
  return a / b - ((a ^ b) < 0 && a % b != 0);
}

//: floor_mod
// Has the sign of the divisor.
ll floor_mod(ll a, ll b) {
  if (b == 0) stop("division by zero");
  ll rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

//: absolute
ll absolute(ll x) { return llabs(x); }

//: power
ll power(ll base, ll exponent) {
  if (exponent < 0) stop("the exponent is negative");
  ll result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result *= base;
    if (exponent > 1) base *= base;
  }
  return result;
}

//: shift_count
int shift_count(ll count) {
  if (count < 0 || count > 63) stop("a shift count is outside 0..64");
  return int(count);
}

//: shifted_left
ll shifted_left(ll x, ll count) { return ull(x) << shift_count(count); }

//: shifted_right
ll shifted_right(ll x, ll count) { return x >> shift_count(count); }

//: bit
ll bit(ll x, ll i) { return x >> shift_count(i) & 1; }

//: count_ones
ll count_ones(ll x) { return bitset<64>(x).count(); }

//: trailing_zeros
ll trailing_zeros(ll x) { return count_ones(~ull(x) & (ull(x) - 1)); }

//: bit_length
ll bit_length(ll n) {
  if (n < 0) stop("bit_length of a negative number");
  for (int by = 1; by < 64; by *= 2) n |= n >> by;
  return count_ones(n);
}

//: isqrt
ll isqrt(ll n) {
  if (n < 0) stop("isqrt of a negative number");
  ull root = ull(sqrt(double(n))) + 1;
  while (root * root > ull(n)) root--;
  return root;
}

//: gcd_of
ll gcd_of(ll a, ll b) { return gcd(a < 0 ? -ull(a) : ull(a), b < 0 ? -ull(b) : ull(b)); }

//: lcm_of
ll lcm_of(ll a, ll b) { return a == 0 || b == 0 ? 0 : llabs(a / gcd_of(a, b) * b); }

//: gcd_of_all
ll gcd_of_all(const vector<ll>& xs) {
  ull divisor = 0;
  for (ll x : xs) divisor = gcd(divisor, x < 0 ? -ull(x) : ull(x));
  return divisor;
}

//: lcm_of_all
ll lcm_of_all(const vector<ll>& xs) { return count(xs.begin(), xs.end(), 0) > 0 ? 0 : accumulate(xs.begin(), xs.end(), 1LL, lcm_of); }

//: mul_mod
ll mul_mod(ll a, ll b, ll m) {
  if (m < 1) stop("the modulus must be positive");
  if (ull(a | b) < 1ULL << 31) return a * b % m;
  ull x = floor_mod(a, m), y = floor_mod(b, m);
#ifdef __SIZEOF_INT128__
  return __uint128_t(x) * y % m;
#else
  ull product = 0;
  for (; y > 0; y /= 2, x = 2 * x % m) product = (product + y % 2 * x) % m;
  return product;
#endif
}

//: pow_mod
ll pow_mod(ll a, ll exponent, ll m) {
  if (exponent < 0) stop("the exponent is negative");
  ll result = mul_mod(1, 1, m);
  for (; exponent > 0; exponent /= 2, a = mul_mod(a, a, m)) {
    if (exponent % 2 == 1) result = mul_mod(result, a, m);
  }
  return result;
}

//: inv_mod
ll inv_mod(ll a, ll m) {
  ll rest = mul_mod(a, 1, m), larger = m, factor = 1, earlier = 0;
  while (rest > 0) {
    earlier = exchange(factor, earlier - larger / rest * factor);
    larger = exchange(rest, larger % rest);
  }
  if (larger != 1) stop("a number has no inverse modulo another");
  return floor_mod(earlier, m);
}

//: is_prime
// Miller-Rabin, whose bases make it exact for 64 bits.
bool is_prime(ll n) {
  static const ll bases[] = {2, 7, 61, 3, 5, 11, 13, 17, 19, 23, 29, 31, 37};
  if (n < 2) return false;
  for (ll base : bases) {
    if (n % base == 0) return n == base;
  }
  if (n < 41 * 41) return true;
  ll twos = trailing_zeros(n - 1);
  return all_of(bases, n >> 32 == 0 ? bases + 3 : end(bases), [&](ll base) {
    ll x = pow_mod(base, (n - 1) >> twos, n);
    if (x == 1) return true;
    for (ll i = 1; i < twos && x != n - 1; i++) x = mul_mod(x, x, n);
    return x == n - 1;
  });
}

//: factors
// Trial division, and then Pollard's rho.
vector<ll> factors(ll n) {
  if (n < 1) stop("only a positive number has factors");
  vector<ll> found;
  for (ll p = 2; p < 1000 && p * p <= n; p++) {
    for (; n % p == 0; n /= p) found.push_back(p);
  }
  for (vector<ll> waiting(n > 1, n); !waiting.empty();) {
    n = waiting.back();
    waiting.pop_back();
    if (n < 1000000 || is_prime(n)) {
      found.push_back(n);
      continue;
    }
    ll divisor = n;
    for (ll c = 1; divisor == n; c++) {
      auto hop = [&](ll x) { return floor_mod(mul_mod(x, x, n) - c, n); };
      for (ll slow = 2, fast = hop(2); (divisor = gcd(slow - fast, n)) == 1; slow = hop(slow)) fast = hop(hop(fast));
    }
    waiting.push_back(divisor);
    waiting.push_back(n / divisor);
  }
  sort(found.begin(), found.end());
  return found;
}

//: divisors
vector<ll> divisors(ll n) {
  vector<ll> found{1};
  ll last = 0;
  size_t block = 0;
  for (ll p : factors(n)) {
    if (exchange(last, p) != p) block = found.size();
    for (size_t i = 0; i < block; i++) found.push_back(found[found.size() - block] * p);
  }
  sort(found.begin(), found.end());
  return found;
}

//: primes
vector<ll> primes(ll n) {
  vector<ll> found;
  vector<bool> is_composite(max(n, 0LL) + 1);
  for (ll p = 2; p <= n; p++) {
    if (is_composite[p]) continue;
    found.push_back(p);
    for (ll multiple = p * p; multiple <= n; multiple += p) is_composite[multiple] = true;
  }
  return found;
}

//: digits
vector<ll> digits(ll n, ll base = 10) {
  if (n < 0 || base < 2) stop("digits needs a number of at least 0, and a base of at least 2");
  vector<ll> found{n % base};
  while ((n /= base) > 0) found.push_back(n % base);
  return {found.rbegin(), found.rend()};
}

//: nim_mul
// Splits both numbers in halves of `half` bits, and remembers the products of bytes.
ll nim_mul(ull a, ull b, int half = 32) {
  static unsigned char known[256][256];
  if (a < 2 || b < 2) return a * b;
  if (half < 8 && known[a][b] != 0) return known[a][b];
  ull mask = (1ULL << half) - 1, low = nim_mul(a & mask, b & mask, half / 2);
  ull cross = nim_mul((a ^ a >> half) & mask, (b ^ b >> half) & mask, half / 2);
  ull high = nim_mul(nim_mul(a >> half, b >> half, half / 2), 1ULL << (half - 1), half / 2);
  ull product = (cross ^ low) << half ^ low ^ high;
  if (half < 8) known[a][b] = product;
  return product;
}
