! SPDX-License-Identifier: GPL-2.0
! Prints the address and the name of some elements.
module shapes
  type cell
    integer :: id
    real(8) :: mass
  end type
  real(8) :: grid(4, 3)
  integer :: ranged(-2:5)
  type(cell) :: cells(6)
end module

program names
  use shapes
  integer :: first, rest(8)
  common /state/ first, rest
  print '(z0, 1x, a)', loc(grid(2, 3)), 'grid(2,3)'
  print '(z0, 1x, a)', loc(ranged(-1)), 'ranged(-1)'
  print '(z0, 1x, a)', loc(cells(4)%mass), 'cells(4)%mass'
  print '(z0, 1x, a)', loc(first), 'state%first'
  print '(z0, 1x, a)', loc(rest(3)), 'state%rest(3)'
end program
