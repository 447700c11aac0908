#pragma once

// All that most programs need. The text and HTML of `qtab/view/` are included one by one.

#include "qtab/diagnose/diagnosis.h"
#include "qtab/io/results/agent_file.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/model/builder.h"
#include "qtab/model/from_data.h"
#include "qtab/offline/caution.h"
#include "qtab/run/agent.h"
#include "qtab/run/own_rule.h"
#include "qtab/run/rollouts.h"
#include "qtab/run/simulator.h"
#include "qtab/run/train.h"
#include "qtab/sweep/simulators.h"
#include "qtab/sweep/sweep.h"
