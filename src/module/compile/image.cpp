#include "module/compile/image.h"

#include <cudr/error.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "module/signature/ptx_outline.h"
#include "module/signature/signatures.h"
#include "module/text/bytes.h"
#include "module/text/characters.h"

namespace cudr {
namespace {

constexpr std::string_view kElfMagic = "\177ELF";
constexpr std::string_view kFatbinMagic = "\x50\xED\x55\xBA";

// The driver is given no length, so it would read past the end of a truncated image.
std::string_view part(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw std::runtime_error("it is cut short");
  }
  return bytes.substr(offset, size);
}

std::uint64_t field(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return little_endian(part(bytes, offset, size));
}

std::string string_at(std::string_view table, std::uint64_t offset) {
  const std::string_view rest = table.substr(std::min<std::uint64_t>(offset, table.size()));
  return std::string(rest.substr(0, rest.find('\0')));
}

class Cubin {
 public:
  explicit Cubin(std::string_view bytes) : bytes_(bytes), count_(field(bytes, 0x3c, 2)) {
    constexpr std::uint64_t kCudaMachine = 190;
    if (field(bytes, 4, 1) != 2 || field(bytes, 0x12, 2) != kCudaMachine) {
      throw std::runtime_error("it is an ELF file for the host, not a cubin");
    }
    part(bytes, field(bytes, 0x20, 8), field(bytes, 0x36, 2) * field(bytes, 0x38, 2));
    headers_ = part(bytes, field(bytes, 0x28, 8), count_ * kHeaderSize);
  }

  Interface symbols() const {
    Interface result;
    for (std::uint64_t section = 0; section < count_; ++section) {
      constexpr std::uint64_t kProgramBits = 1, kSymbolTable = 2;
      const std::uint64_t type = header(section, 4, 4);
      if (type == kProgramBits) contents(section);
      if (type != kSymbolTable) continue;
      const std::string_view table = contents(section), names = contents(header(section, 40, 4));
      for (std::size_t at = 0; at + kSymbolSize <= table.size(); at += kSymbolSize) {
        add_symbol(table.substr(at, kSymbolSize), names, result);
      }
    }
    return result;
  }

 private:
  static constexpr std::uint64_t kHeaderSize = 64, kSymbolSize = 24;

  std::uint64_t header(std::uint64_t section, std::uint64_t offset, std::uint64_t size) const {
    return field(headers_, section * kHeaderSize + offset, size);
  }

  std::string_view contents(std::uint64_t section) const {
    return part(bytes_, header(section, 24, 8), header(section, 32, 8));
  }

  void add_symbol(std::string_view symbol, std::string_view names, Interface& result) const {
    constexpr std::uint64_t kFunction = 2, kEntryFlag = 0x10;
    const std::uint64_t section = field(symbol, 6, 2), size = field(symbol, 16, 8);
    if (section == 0 || section >= count_ || size == 0) return;
    const std::string name = string_at(names, field(symbol, 0, 4));
    const std::string home = string_at(contents(field(bytes_, 0x3e, 2)), header(section, 0, 4));
    const bool is_constant = home == ".nv.constant3";
    if ((field(symbol, 4, 1) & 0xf) == kFunction) {
      if (field(symbol, 5, 1) & kEntryFlag) result.kernels.emplace_back().symbol = name;
    } else if (is_constant || starts_with(home, ".nv.global")) {
      result.globals.push_back({name, "", unknown_bytes(size), is_constant});
    }
  }

  std::string_view bytes_;
  std::uint64_t count_;
  std::string_view headers_;
};

// A template's instance or an inline variable can be in several files, and is one when linked.
// `merged` has their symbols. What is static stays apart, even where two symbols are the same.
template <typename Info>
void add_new(std::vector<Info>& all, std::vector<Info>& more, const std::set<std::string>& merged) {
  for (Info& info : more) {
    const auto is_same = [&](const Info& each) {
      return each.symbol == info.symbol && each.name == info.name;
    };
    if (merged.count(info.symbol) == 0 || std::none_of(all.begin(), all.end(), is_same)) {
      all.push_back(std::move(info));
    }
  }
}

}  // namespace

Image combine(std::vector<Image> images) {
  Image whole = std::move(images[0]);
  if (images.size() == 1) return whole;
  std::string all_ptx = whole.objects[0].ptx;
  auto exports = read_ptx_outline(all_ptx).exports;
  for (auto part = images.begin() + 1; part != images.end(); ++part) {
    std::set<std::string> merged;
    for (const auto& each : read_ptx_outline(part->objects[0].ptx).exports) {
      if (!exports.insert(each).second) merged.insert(each.first);
    }
    all_ptx += "\n" + part->objects[0].ptx;
    whole.objects.push_back(std::move(part->objects[0]));
    add_new(whole.interface.kernels, part->interface.kernels, merged);
    add_new(whole.interface.globals, part->interface.globals, merged);
    whole.warnings +=
        (whole.warnings.empty() || part->warnings.empty() ? "" : "\n") + part->warnings;
    if (whole.instance_symbol.empty()) whole.instance_symbol = part->instance_symbol;
  }
  follow_calls_across_files(whole.interface, all_ptx);
  return whole;
}

bool is_binary_image(std::string_view bytes) {
  return starts_with(bytes, kElfMagic) || starts_with(bytes, kFatbinMagic);
}

bool may_print(std::string_view code) {
  return starts_with(code, kFatbinMagic) || contains(code, "vprintf") ||
         contains(code, "__assertfail");
}

bool may_print(const Image& image) {
  return std::any_of(image.objects.begin(), image.objects.end(), [](const Object& object) {
    return may_print(object.ptx.empty() ? object.binary : object.ptx);
  });
}

Image read_image(std::string bytes, const std::string& name) {
  Image image;
  Object& object = image.objects.emplace_back();
  object.name = name;
  try {
    if (starts_with(bytes, kElfMagic)) {
      image.interface = Cubin(bytes).symbols();
      read_symbol_names(image.interface);
      object.binary = std::move(bytes);
    } else if (starts_with(bytes, kFatbinMagic)) {
      // Its contents are compressed, so the driver will be asked what they are.
      part(bytes, field(bytes, 6, 2), field(bytes, 8, 8));
      object.binary = std::move(bytes);
    } else {
      // NVIDIA's assembler refuses anything but ASCII, even in a comment.
      object.ptx = ascii_only(plain_text(bytes, name));
      image.interface = describe_ptx(object.ptx);
    }
  } catch (const std::runtime_error& problem) {
    fail(kImageError, "Cannot load ", printable(name), ": ", problem.what(), ".");
  }
  return image;
}

}  // namespace cudr
