//===- Npy.cpp - NumPy's file format --------------------------------------===//
//
// A file is a magic string, two bytes of version, the length of the header, the
// header (a Python dictionary), and the data. See `numpy.lib.format`.
//
//===----------------------------------------------------------------------===//

#include "Npy.h"
#include "Loader.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>

namespace mlir::sched::runtime {

constexpr std::string_view kMagic = "\x93NUMPY";
/// NumPy's own limit when it reads a file.
constexpr uint32_t kMaxHeaderBytes = 10000;
constexpr size_t kDataAlignment = 64;

namespace {
struct NamedElement {
  std::string_view name;
  DLDataType element;
};

constexpr NamedElement kElements[] = {
    {"b1", {SCHED_DLPACK_BOOL, 8, 1}}, {"i1", {kDLInt, 8, 1}},
    {"i2", {kDLInt, 16, 1}},           {"i4", {kDLInt, 32, 1}},
    {"i8", {kDLInt, 64, 1}},           {"u1", {kDLUInt, 8, 1}},
    {"u2", {kDLUInt, 16, 1}},          {"u4", {kDLUInt, 32, 1}},
    {"u8", {kDLUInt, 64, 1}},          {"f2", {kDLFloat, 16, 1}},
    {"f4", {kDLFloat, 32, 1}},         {"f8", {kDLFloat, 64, 1}},
    {"V2", {kDLBfloat, 16, 1}},
};

struct Header {
  DLDataType element;
  bool isBigEndian;
  bool isFortranOrder;
  Shape shape;
};

class HeaderParser {
public:
  explicit HeaderParser(std::string_view text) : text(text) {}

  Header parse() {
    Header header;
    bool hasElement = false, hasOrder = false, hasShape = false;
    expect("{");
    parseList("}", [&] {
      std::string_view key = parseString();
      expect(":");
      if (key == "descr") {
        parseElement(header);
        hasElement = true;
      } else if (key == "fortran_order") {
        header.isFortranOrder = consume("True");
        hasOrder = header.isFortranOrder || consume("False");
      } else {
        check(key == "shape" && !hasShape);
        expect("(");
        parseList(")", [&] { header.shape.push_back(parseSize()); });
        hasShape = true;
      }
    });
    check(hasElement && hasOrder && hasShape);
    return header;
  }

private:
  static void check(bool isWellFormed) {
    if (!isWellFormed)
      fail("its header is malformed");
  }

  void skipSpaces() {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  }

  bool consume(std::string_view token) {
    skipSpaces();
    if (!text.starts_with(token))
      return false;
    text.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) { check(consume(token)); }

  template <typename ParseItem>
  void parseList(std::string_view close, ParseItem parseItem) {
    while (!consume(close)) {
      parseItem();
      if (!consume(","))
        return expect(close);
    }
  }

  std::string_view parseString() {
    std::string_view quote = consume("\"") ? "\"" : "'";
    if (quote == "'")
      expect(quote);
    std::string_view value = text.substr(0, text.find(quote));
    text.remove_prefix(value.size());
    expect(quote);
    return value;
  }

  int64_t parseSize() {
    skipSpaces();
    int64_t size = -1;
    const char *end = std::from_chars(text.begin(), text.end(), size).ptr;
    check(size >= 0);
    text = {end, text.end()};
    consume("L"); // Python 2 wrote this after a long integer.
    return size;
  }

  void parseElement(Header &header) {
    if (consume("["))
      fail("structured arrays are not supported");
    std::string_view descr = parseString(), name = descr;
    header.isBigEndian = name.starts_with('>');
    if (name.find_first_of("<>|=") == 0)
      name.remove_prefix(1);
    const auto *found = std::ranges::find(kElements, name, &NamedElement::name);
    if (found == std::end(kElements))
      fail("its type '", descr,
           "' is not supported; use bool, an integer, float16, bfloat16, "
           "float32 or float64");
    header.element = found->element;
  }

  std::string_view text;
};
} // namespace

static void readBytes(std::istream &file, void *data, size_t bytes) {
  if (!file.read(static_cast<char *>(data), bytes))
    fail("it is truncated");
}

static Header readHeader(std::istream &file) {
  std::string magic(kMagic.size(), 0);
  file.read(magic.data(), magic.size());
  if (magic.starts_with("PK"))
    fail("it is an .npz archive; save each array with numpy.save");
  if (magic != kMagic)
    fail("it is not an .npy file");
  uint8_t version[2];
  readBytes(file, version, sizeof version);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0)
    fail("version ", +version[0], ".", +version[1],
         " of the .npy format is not supported");
  uint32_t length = 0;
  readBytes(file, &length, version[0] == 1 ? 2 : 4);
  if (length > kMaxHeaderBytes)
    fail("its header is longer than ", kMaxHeaderBytes, " bytes");
  std::string text(length, 0);
  readBytes(file, text.data(), length);
  return HeaderParser(text).parse();
}

/// Reorders an array whose bytes are in column-major order.
static Array toRowMajor(const Array &source) {
  Array result(source.element, source.shape);
  const Shape &shape = source.shape;
  for (size_t i = 0; i < result.size(); ++i) {
    size_t position = 0, rest = i;
    for (size_t dim = shape.size(); dim-- > 0; rest /= shape[dim])
      position = position * shape[dim] + rest % shape[dim];
    result.setBits(i, source.getBits(position));
  }
  return result;
}

Array readNpy(const std::string &path) try {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    fail(std::strerror(errno));
  Header header = readHeader(file);
  // A damaged shape must not make us allocate more than the file holds.
  size_t bytes =
      multiplyAdd(countElements(header.shape), header.element.bits / 8);
  if (std::filesystem::is_regular_file(path) &&
      std::filesystem::file_size(path) < bytes)
    fail("it is truncated");

  Array array(header.element, header.shape);
  readBytes(file, array.bytes.data(), bytes);
  if (header.isBigEndian)
    for (size_t i = 0; i < array.size(); ++i)
      array.setBits(i, __builtin_bswap64(array.getBits(i)) >>
                           (64 - array.element.bits));
  if (array.element.code == SCHED_DLPACK_BOOL)
    for (std::byte &byte : array.bytes)
      byte = std::byte{byte != std::byte{0}};
  if (header.isFortranOrder)
    return toRowMajor(array);
  return array;
} catch (const Error &error) {
  fail("cannot read '", path, "': ", error.what());
}

void writeNpy(const Array &array, std::ostream &file) {
  const auto *named = std::ranges::find_if(kElements, [&](NamedElement entry) {
    return entry.element.code == array.element.code &&
           entry.element.bits == array.element.bits;
  });
  std::string header = "{'descr': '";
  header.append(array.element.bits == 8 ? "|" : "<").append(named->name);
  header += "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.shape)
    header += std::to_string(size) + ", ";
  header += "), }";
  // The version, the length and the final newline take five bytes.
  header.append(-(kMagic.size() + 5 + header.size()) % kDataAlignment, ' ');
  header += '\n';

  file << kMagic << '\1' << '\0' << static_cast<char>(header.size())
       << static_cast<char>(header.size() >> 8) << header;
  file.write(reinterpret_cast<const char *>(array.bytes.data()),
             array.bytes.size());
}

} // namespace mlir::sched::runtime
