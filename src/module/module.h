// What gpu_compile() and gpu_load() return. It loads itself on each device that uses it.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "array/array.h"
#include "module/compile/compile.h"
#include "module/launch/loaded_image.h"
#include "saving/saving.h"

namespace cudr {

class Module final : public Handle, public Saveable {
 public:
  // The first unit is the module as given; each later one adds a template instance.
  struct Unit {
    std::string instance;
    // Several only from gpu_build(), for rising architectures. The first describes the unit.
    std::vector<std::shared_ptr<const Image>> images;
    std::optional<Target> target{};  // where this process compiled it
    std::vector<std::shared_ptr<LoadedImage>> loaded{};
  };

  Module(std::string name, Sources sources, std::deque<Unit> units)
      : name_(std::move(name)), sources_(std::move(sources)), units_(std::move(units)) {}

  const std::string& name() const { return name_; }
  // None if it was loaded from an image.
  const Sources& sources() const { return sources_; }
  const std::deque<Unit>& units() const { return units_; }
  const Image& image(std::size_t unit = 0) const { return *units_[unit].images[0]; }

  // Whether it stands for a CUmodule from the bindings, whose code it lacks.
  bool is_borrowed() const { return !units_[0].loaded.empty() && units_[0].loaded[0]->lender(); }

  LoadedImage& on(Device& device, std::size_t unit = 0);

  // The unit that holds a template instance, compiled on first use. Needs the source.
  std::size_t instantiate(const std::string& instance, Device& device);

  // The names of its kernels' templates, if it has its source.
  const std::vector<std::string>& templates() const;

  // The variables worth showing: libraries' headers declare hundreds.
  std::vector<const GlobalInfo*> own_globals() const;

  // Every unit has its own copy of a variable. The one that counts is in the first that has it.
  struct Global {
    // Nothing where the image does not reveal it.
    std::optional<ElementType> element_type() const;
    ArrayPtr array(ElementType type) const;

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
  Sources sources_;
  std::deque<Unit> units_;
  mutable std::optional<std::vector<std::string>> templates_;
};

// Compiled for `device`, and loaded on it.
std::shared_ptr<Module> compile_module(std::string name, Sources sources, Device& device);

std::vector<std::shared_ptr<const Image>> share_images(std::vector<Image> images);

// The handle's parent is a list with a place for the R function of each kernel in the first unit.
SEXP wrap_module(std::shared_ptr<Module> module);

Module& as_module(SEXP value, const Argument& where);

}  // namespace cudr
