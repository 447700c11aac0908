#pragma once

#include "bindings.h"
#include "qtab/run/train.h"

namespace qtab::python {

/// `on_progress` gets the share that is done of the work that is left now.
TrainOptions train_options(const Run& run, const std::optional<std::string>& window,
                           std::function<void(double)> on_progress);

/// Its figures and its seconds.
nb::tuple tuple_of(const Training& training);

}  // namespace qtab::python
