#pragma once
#include "asciicast.hpp"
