#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "qtab/diagnose/diagnosis.h"
#include "qtab/io/codecs/files.h"
#include "qtab/run/figures.h"
#include "qtab/run/statistics.h"
#include "qtab/run/train.h"

namespace qtab::python {

namespace nb = nanobind;

using SharedWorld = std::shared_ptr<const World>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
using Column = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Matrix = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// Shared between native work on one thread and the Python that waits for it on another.
struct Task {
  StopFlag stop = false;
  std::atomic<double> share_done = 0;
};

template <class Array>
auto span_of(const Array& array) {
  return std::span(array.data(), array.size());
}
inline std::span<const double> span_of(const std::optional<Matrix>& table) {
  return table ? span_of(*table) : std::span<const double>();
}
inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// A NumPy array that owns the values, in rows of this length if one is given.
template <class T>
nb::object array_of(std::vector<T> values, std::size_t columns = 0) {
  using Values = std::vector<T>;
  auto* owned = new Values(std::move(values));
  const nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<Values*>(p); });
  const std::size_t shape[] = {columns == 0 ? owned->size() : owned->size() / columns, columns};
  return nb::cast(nb::ndarray<nb::numpy, T>(owned->data(), columns == 0 ? 1 : 2, shape, owner));
}

/// All that `write` puts into a sink. The GIL is released meanwhile.
nb::bytes bytes_from(const std::function<void(const Sink&)>& write);

/// None where JSON has null.
nb::object figure(double value);
nb::tuple tuple_of(const Estimate& estimate);
nb::dict dict_of(const Settings& settings);
/// Figures by name: those of the policy, or the rest.
nb::dict dict_of(const Reading& reading, bool of_the_policy);
std::optional<Window> window_from(const std::optional<std::string>& text);

/// Each as (code, message, advice), with settings spelled as keywords. `env_limit` is an
/// environment's own step limit, which no keyword can raise.
nb::list list_of(const std::vector<Warning>& warnings, std::optional<std::uint64_t> env_limit = {});
/// `unused_settings`, but for those at their defaults, so that a run's settings can be given again.
nb::list unused_among(std::vector<std::string> given, std::span<const Settings> cells);

/// `on_progress` gets the share that is done of the work that is left now.
TrainOptions train_options(const Run& run, const std::optional<std::string>& window,
                           std::function<void(double)> on_progress);

/// Its figures and its seconds.
nb::tuple tuple_of(const Training& training);

void bind_exploring(nb::module_& module);
void bind_judging(nb::module_& module);
void bind_worlds(nb::module_& module);
void bind_rules(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_agent(nb::module_& module);
void bind_stepping(nb::module_& module);
void bind_sweeps(nb::module_& module);

}  // namespace qtab::python
