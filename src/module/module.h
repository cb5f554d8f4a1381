// What gpu_compile() and gpu_load() return. It loads itself on each device that uses it.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "module/compile/compile.h"
#include "module/launch/loaded_image.h"
#include "saving/saving.h"

namespace cudr {

class Module final : public Handle, public Saveable {
 public:
  // One image. The first is the module as given; each later one adds a template instance.
  struct Unit {
    std::string instance;
    std::shared_ptr<const Image> image;
    std::optional<Target> target{};  // where this process compiled it
    std::vector<std::shared_ptr<LoadedImage>> loaded{};
  };

  Module(std::string name, std::optional<Source> source, std::deque<Unit> units)
      : name_(std::move(name)), source_(std::move(source)), units_(std::move(units)) {}

  const std::string& name() const { return name_; }
  const std::optional<Source>& source() const { return source_; }
  const std::deque<Unit>& units() const { return units_; }
  const Image& image(std::size_t unit = 0) const { return *units_[unit].image; }

  LoadedImage& on(Device& device, std::size_t unit = 0);

  // The unit that holds a template instance, compiled on first use. Needs the source.
  std::size_t instantiate(const std::string& instance, Device& device);

  // The names of its kernels' templates, if it has its source.
  const std::vector<std::string>& templates() const;

  // The variables worth showing: libraries' headers declare hundreds.
  std::vector<const GlobalInfo*> own_globals() const;

  // Every unit has its own copy of a variable. The one that counts is in the first that has it.
  struct Global {
    LoadedImage* image = nullptr;
    const GlobalInfo* info = nullptr;
  };
  Global find_global(const std::string& name, Device& device);

  const char* type() const override { return "gpu_module"; }
  std::string summary() const override;
  std::optional<Native> native(std::string_view c_type) override;
  SEXP saved_fields() override;

 private:
  std::shared_ptr<const Image> image_for(const Unit& unit, Target target) const;

  std::string name_;
  std::optional<Source> source_;
  std::deque<Unit> units_;
  mutable std::optional<std::vector<std::string>> templates_;
};

// The handle's parent is a list with a place for the R function of each kernel in the first unit.
SEXP wrap_module(std::shared_ptr<Module> module);

Module& as_module(SEXP value, const Argument& where);

}  // namespace cudr
