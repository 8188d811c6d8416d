"""Enough of each licence's wording to be recognised."""

from importlib.metadata import files

MIT = """Copyright (c) 2020 Author One

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, subject to the following conditions:
"""
APACHE = """    Apache License
Version 2.0, January 2004
"""
BSD_2 = """Redistribution and use in source and binary forms, with or without modification, are permitted:
1. Redistributions of source code must retain the above copyright notice.
2. Redistributions in binary form must reproduce the above copyright notice.
"""
BSD_3 = BSD_2 + "3. Neither the name of the holder may be used to endorse or promote products.\n"
GPL_3 = """GNU GENERAL PUBLIC LICENSE
Version 3, 29 June 2007
Use the GNU Lesser General Public License, or version 3 of the GNU Affero General Public License.
"""
GPL_2 = "GNU GENERAL PUBLIC LICENSE\nVersion 2, June 1991\n"
LGPL_3 = "GNU LESSER GENERAL PUBLIC LICENSE\nVersion 3, 29 June 2007\n"
LGPL_2_1 = "GNU LESSER GENERAL PUBLIC LICENSE\nVersion 2.1, February 1999\n"
BOOST = "Permission is hereby granted, free of charge, to any person or organization\nobtaining a copy\n"
BUSL = """Business Source License 1.1

Licensor: Example Ltd <legal@example.org>
Additional Use Grant: You may make production use of the Licensed Work,
                      except as a hosted service. Ask legal@example.org.
Change Date:          2030-01-01
Change License:       Apache License, Version 2.0

The Licensor hereby grants you the right to copy, modify, create derivative
works, redistribute, and make non-production use of the Licensed Work.
"""
ELASTIC = "You may not provide the software to third parties as a hosted or managed\nservice.\n"
SSPL = """Server Side Public License
VERSION 1, OCTOBER 16, 2018
If you make the functionality of the Program available as a service, you must publish its source.
"""
FSL = """# Functional Source License, Version 1.1, MIT Future License

A Permitted Purpose is any purpose other than a Competing Use.

## Grant of Future License

We grant you an additional license to use the Software under the MIT license that is effective on the
second anniversary of the date we make the Software available.
"""
FSL += MIT


def whole_text(package):
    """The unedited licence that an installed package ships."""
    [path] = [path for path in files(package) if path.name.startswith("LICEN") and "dist-info" in str(path)]
    return path.read_text("utf-8")
